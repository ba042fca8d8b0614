import react from "@vitejs/plugin-react";
import { api } from "./api.js";

export default {
  server: { port: Number(process.env.PORT) },
  plugins: [react(), { name: "api", configureServer: (server) => void server.middlewares.use("/api/profile", api) }],
};
