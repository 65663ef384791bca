import { render } from "preact";
import { onState } from "./bridge";
import "./elements";
import { Panel } from "./panel";
import { onViewChange, turnTo } from "./view";
import "./styles.css";
import "./findings.css";
import "./text.css";
import "./narrow.css";
import "./spending.css";

onState((state) => {
  const draw = (): void => render(<Panel state={state} />, document.getElementById("app") as HTMLElement);
  turnTo(state.report);
  onViewChange(draw);
  draw();
});
