// The bundler starts here, since tsc would not know what a stylesheet is.
import "../../react/styles.css";
import "./page.css";
import "./embed.css";
import { start } from "./main.tsx";

start();
