import { lazy } from "react";
import { createRoot } from "react-dom/client";
import "./app.css";
import Profile from "./Profile.jsx";

const Help = lazy(() => import("./Help.jsx"));
const routes = [
  { path: "/", element: <Profile /> },
  { path: "/help", element: <Help /> },
];

console.error("The legacy widget is deprecated");
createRoot(document.getElementById("root")).render(routes.find(({ path }) => path === location.pathname).element);
