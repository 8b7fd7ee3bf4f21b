import { createRoot } from "react-dom/client";
import { Sales } from "./sales";

createRoot(document.getElementById("app")!).render(<Sales />);
