import { $, api, clearErrors, onSubmit, showErrors, toast } from "./common.js";

const OWN_ID = 1;
const search = $("#search");
const addDialog = $("#add-dialog");
const addForm = $("form", addDialog);
const deleteDialog = $("#delete-dialog");
let users = [];
let doomed;

async function load() {
  const list = await api("GET", "/api/users");
  if (!list.ok) return toast("Could not load the users.", "bad");
  users = list.data;
  render();
}

function render() {
  const query = search.value.trim().toLowerCase();
  const shown = users.filter((user) => !query || `${user.name} ${user.email}`.toLowerCase().includes(query));
  $("tbody").replaceChildren(...shown.map(rowFor));
  $("#nobody").hidden = shown.length > 0;
  $("#members").textContent = users.length;
  $("#admins").textContent = users.filter((user) => user.role === "Admin").length;
  $("#invited").textContent = users.filter((user) => user.status === "Invited").length;
}

function rowFor(user) {
  const row = document.importNode($("#row").content.firstElementChild, true);
  row.querySelector("img").src = `/avatars/${user.id}.svg`;
  row.querySelector(".name").textContent = user.name;
  row.querySelector(".email").textContent = user.email;
  row.querySelector(".role").textContent = user.role;
  row.querySelector(".badge").textContent = user.status;
  row.querySelector(".badge").classList.add(user.status.toLowerCase());
  const remove = row.querySelector("button");
  remove.ariaLabel = `Delete ${user.name}`;
  remove.addEventListener("click", () => askToDelete(user));
  if (user.id === OWN_ID) remove.remove();
  return row;
}

function askToDelete(user) {
  doomed = user;
  $("#delete-title").textContent = `Delete ${user.name}?`;
  deleteDialog.showModal();
}

deleteDialog.addEventListener("submit", async (event) => {
  if (event.submitter.value !== "delete") return;
  const { id, name } = doomed;
  const deleted = await api("DELETE", `/api/users/${id}`);
  if (!deleted.ok) return toast(`Could not delete ${name}.`, "bad");
  await load();
  toast("User deleted");
});

$("#add").addEventListener("click", () => {
  addForm.reset();
  clearErrors(addForm);
  addDialog.showModal();
});

$("#cancel").addEventListener("click", () => addDialog.close());

onSubmit(addForm, async (values) => {
  const created = await api("POST", "/api/users", values);
  if (!created.ok) return showErrors(addForm, created.data);
  users.push(created.data);
  addDialog.close();
  render();
  toast("User created");
});

search.addEventListener("input", render);
await load();
