import { useEffect, useRef, useState } from "react";

export default function Profile() {
  const [bio, setBio] = useState("");
  const [status, setStatus] = useState("");
  const [compact, setCompact] = useState(localStorage.getItem("compact") === "true");
  const dialog = useRef(null);

  useEffect(() => {
    fetch("/api/profile")
      .then((response) => response.json())
      .then((profile) => setBio(profile.bio));
  }, []);

  async function save() {
    await fetch("/api/profile", { method: "PUT", body: JSON.stringify({ bio }) });
    setStatus("Saved");
  }

  function toggleCompact(event) {
    setCompact(event.target.checked);
    localStorage.setItem("compact", event.target.checked);
  }

  function clear() {
    setBio("");
  }

  return (
    <main>
      <h1>Profile</h1>
      <img alt="Ada" src="/ada.svg" onError={(event) => (event.target.src = "/nobody.svg")} />
      <label>
        Bio <input value={bio} onChange={(event) => setBio(event.target.value)} />
      </label>
      <label>
        <input type="checkbox" checked={compact} onChange={toggleCompact} /> Compact
      </label>
      <button onClick={save}>Save</button>
      <button onClick={clear}>Clear</button>
      <button onClick={() => dialog.current.showModal()}>Share</button>
      <p role="status">{status}</p>
      <dialog ref={dialog} aria-label="Share profile">
        <p>Anyone with the link can see your profile.</p>
        <button onClick={() => dialog.current.close()}>Close</button>
      </dialog>
    </main>
  );
}
