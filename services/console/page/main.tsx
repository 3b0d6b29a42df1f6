import "./base.css";
import { createRoot } from "react-dom/client";
import { App } from "./shell/app.tsx";
import { applyTheme } from "./shell/theme.ts";
import { takeTokenFromAddress } from "./shell/token.ts";

applyTheme();
takeTokenFromAddress();
// A link that is pasted into an open page does not load it again.
addEventListener("hashchange", takeTokenFromAddress);

const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
