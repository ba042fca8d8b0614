export const store = (globalThis.store ??= { bio: "", compact: false });
