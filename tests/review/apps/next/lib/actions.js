"use server";

import { cookies } from "next/headers";
import { redirect } from "next/navigation";
import { store } from "./store.js";

export async function logIn(form) {
  if (form.get("password") !== process.env.TEST_PASSWORD) redirect("/login");
  (await cookies()).set("user", "ada", { httpOnly: true });
  redirect("/settings");
}

export async function saveBio(bio) {
  store.bio = bio.trim();
}

export async function saveCompact(compact) {
  store.compact = compact;
}
