import { $, api, onSubmit, showErrors } from "./common.js";

const form = $("form");

onSubmit(form, async (account) => {
  const session = await api("POST", "/api/login", account);
  if (session.ok) location.assign("/users");
  else showErrors(form, session.data);
});
