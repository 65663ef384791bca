import { type Engine, oneLine, type SetupQuestion, table, toJson, UserError } from "../engine";
import { type Invocation, usageError } from "./arguments";
import { plainFormat, print } from "./output";
import { agrees, ask, isInteractive, say } from "./questions";
import { printPanel } from "./record";

const NOT_ADDED = "No reviewer was added.";

export async function addReviewer(engine: Engine, { operands, options, format }: Invocation): Promise<number> {
  const canAsk = isInteractive(engine);
  const routes = engine.routesToAdd();
  if (operands[0] === undefined && !canAsk) {
    const [plain, rows] = [plainFormat(format), routes.map(({ id, label, detail }) => [id, label, detail])];
    print(plain === "json" ? toJson(routes) : `${table(plain, ["Route", "Service", ""], rows)}\n`);
    return 0;
  }
  const choices = routes.map(({ id, label, detail }) => ({ value: id, label: `${label}: ${detail}` }));
  const whyInvalid = (text: string): string | null => (routes.some(({ id }) => id === text) ? null : "Give a number.");
  const route = operands[0] ?? (await answerTo({ id: "", prompt: "The route", kind: "pick", choices, whyInvalid }));
  const answers = Object.fromEntries((options.set ?? []).map(fieldAndValue));

  for (let unchecked = options.unchecked === true; ; ) {
    const question = await engine.nextQuestion(route, answers);
    if (question) {
      answers[question.id] = canAsk ? await answerTo(question) : unaskedAnswer(question);
      continue;
    }
    const result = await engine.addReviewer(route, answers, { unchecked });
    if (result.saved) {
      if (result.panel) await engine.saveReviewers(result.panel.map((peer) => ({ peer })));
      if (format === "json") print(toJson(result));
      else {
        print(`${oneLine(result.message)}\n`);
        await printPanel(engine);
      }
      return 0;
    }
    if (!canAsk) throw new UserError(`${result.message} Nothing was saved; --unchecked saves it all the same.`);
    say(result.message);
    if (result.question !== null && (await agrees("Change your answer?", NOT_ADDED))) delete answers[result.question];
    else if (await agrees("Save it all the same?", NOT_ADDED)) unchecked = true;
    else throw new UserError(NOT_ADDED);
  }
}

function fieldAndValue(setting: string): [string, string] {
  const [, field, value] = /^\s*([\w-]+)\s*=(.*)$/s.exec(setting) ?? [];
  if (field === undefined || value === undefined) throw usageError("--set takes FIELD=VALUE");
  return [field.toLowerCase().replaceAll("-", "_"), value];
}

/** A script gets what is proposed, but names its own command. */
function unaskedAnswer({ id, prompt, proposal, whyInvalid }: SetupQuestion): string {
  const answer = (id === "key_command" ? undefined : proposal) ?? "";
  if (whyInvalid(answer) === null) return answer;
  throw new UserError(`It needs --set ${id}=… (${prompt}${proposal ? `, such as ${proposal}` : ""}).`);
}

async function answerTo({ prompt, choices, proposal, whyInvalid }: SetupQuestion): Promise<string> {
  for (const [index, { label }] of choices.entries()) say(`${index + 1}. ${label}`);
  const shown = choices.findIndex(({ value }) => value === proposal) + 1 || proposal;
  for (;;) {
    const typed = await ask(`${oneLine(`${prompt}${shown ? ` [${shown}]` : ""}`)}: `, NOT_ADDED);
    const answer = choices[Number(typed) - 1]?.value ?? (typed || (proposal ?? ""));
    const why = whyInvalid(answer);
    if (why === null) return answer;
    say(why);
  }
}
