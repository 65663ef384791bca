import { render } from "preact";
import { onState } from "./bridge";
import "./elements";
import { Panel } from "./panel";
import "./styles.css";
import "./narrow.css";
import "./spending.css";

onState((state) => render(<Panel state={state} />, document.getElementById("app") as HTMLElement));
