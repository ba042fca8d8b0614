import { $, api, onSubmit, showErrors, toast } from "./common.js";

const form = $("form");
const { name, bio, digest } = form.elements;

onSubmit(form, async (values) => {
  const changes = { ...values, digest: digest.checked };
  const saved = await api("PUT", "/api/profile", changes);
  if (!saved.ok) return showErrors(form, saved.data);
  $("#shown-name").textContent = changes.name;
  toast("Saved");
});

const profile = await api("GET", "/api/profile");
if (profile.ok) {
  $("#shown-name").textContent = name.value = profile.data.name;
  $("#shown-email").textContent = profile.data.email;
  bio.value = profile.data.bio;
  digest.checked = profile.data.digest;
  form.hidden = false;
} else {
  toast("Could not load your profile.", "bad");
}
