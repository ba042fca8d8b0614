import { cookies } from "next/headers";
import { redirect } from "next/navigation";
import { store } from "../../lib/store.js";
import Profile from "./Profile.jsx";

export default async function Settings() {
  if (!(await cookies()).has("user")) redirect("/login");
  return <Profile saved={{ ...store }} />;
}
