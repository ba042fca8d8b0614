// `next dev` asks a registry for its latest version, and has no switch for that.
const { fetch } = globalThis;
globalThis.fetch = (resource, options) =>
  String(resource).includes("/-/package/") ? Promise.reject(new Error("offline")) : fetch(resource, options);
