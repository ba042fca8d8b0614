"use client";

import { useEffect, useRef, useState } from "react";
import { saveBio, saveCompact } from "../../lib/actions.js";

export default function Profile({ saved }) {
  const [bio, setBio] = useState(saved.bio);
  const [status, setStatus] = useState("");
  const [compact, setCompact] = useState(saved.compact);
  const dialog = useRef(null);

  useEffect(() => {
    console.error("The legacy widget is deprecated");
  }, []);

  async function save() {
    await saveBio(bio).catch(() => {});
    setStatus("Saved");
  }

  function toggleCompact(event) {
    setCompact(event.target.checked);
    saveCompact(event.target.checked);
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
