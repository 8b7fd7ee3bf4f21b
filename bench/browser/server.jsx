export { renderToString } from "react-dom/server";
export { contenders } from "./contenders.jsx";
