import react from "@vitejs/plugin-react";
import { api } from "./api.js";

export default { plugins: [react(), { name: "api", configureServer: (server) => void server.middlewares.use("/api/profile", api) }] };
