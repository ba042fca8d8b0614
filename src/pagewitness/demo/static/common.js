export const $ = (selector, root = document) => root.querySelector(selector);

export async function api(method, path, body) {
  const options = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(path, { method, ...options });
    if (response.status === 401 && location.pathname !== "/login") location.assign("/login");
    return { ok: response.ok, data: await response.json() };
  } catch {
    return { ok: false, data: { error: "The server cannot be reached. Try again." } };
  }
}

export function toast(message, kind = "good") {
  const note = Object.assign(document.createElement("p"), { className: `toast ${kind}`, textContent: message });
  $("#toasts").replaceChildren(note);
  setTimeout(() => note.remove(), 6000);
}

/** Run `handle` with the form's values, and let nothing be sent twice meanwhile. */
export function onSubmit(form, handle) {
  let busy = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    clearErrors(form);
    try {
      await handle(Object.fromEntries(new FormData(form)));
    } finally {
      busy = false;
    }
  });
}

export function showErrors(form, { fields, error = "Something went wrong." }) {
  if (!fields) return $(".primary", form).closest("form > *").before(errorNote(error));
  for (const [name, message] of Object.entries(fields)) {
    const field = form.elements[name];
    field.after(Object.assign(errorNote(message), { id: `${name}-error` }));
    field.setAttribute("aria-invalid", "true");
    field.setAttribute("aria-describedby", `${name}-error`);
  }
  $("[aria-invalid]", form).focus();
}

export function clearErrors(form) {
  for (const note of form.querySelectorAll(".error")) note.remove();
  for (const field of form.elements) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
}

function errorNote(message) {
  const note = Object.assign(document.createElement("p"), { className: "error", role: "alert" });
  note.textContent = message;
  return note;
}

$("#log-out")?.addEventListener("click", async () => {
  const ended = await api("POST", "/api/logout");
  if (ended.ok) location.assign("/login");
  else toast("Could not log out.", "bad");
});
