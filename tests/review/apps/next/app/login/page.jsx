import { logIn } from "../../lib/actions.js";

export default function Login() {
  return (
    <form action={logIn}>
      <h1>Log in</h1>
      <label>
        Password <input name="password" type="password" />
      </label>
      <button>Log in</button>
    </form>
  );
}
