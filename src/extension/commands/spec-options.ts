// The choices that the command line has for a spec, and the suggestion.
import * as vscode from "vscode";
import { type Plan, type Report, type SpecRequest, specLabel, usualCostLabel } from "../../engine";
import { asText, showError } from "../notices";
import type { Parts } from "../parts";
import { prepare, resume, review } from "./review";

type Setup = NonNullable<Plan["pipeline"]>;
type Change = Partial<SpecRequest> | undefined;
type Start = vscode.QuickPickItem & { start(): Promise<void> };
type Option = vscode.QuickPickItem & { ask(): Promise<Change> };
type ChooseParent = () => Promise<string | undefined>;

export async function chooseOptions(
  parts: Parts,
  first: SpecRequest,
  last: Report | undefined,
  chooseParent: ChooseParent,
): Promise<void> {
  const planned = async (request: SpecRequest) => ({
    request,
    plan: (await prepare(parts, { ...request, fresh: true })).plan,
  });
  let chosen = await planned(first);
  for (;;) {
    const { request, plan } = chosen;
    if (plan.pipeline === null) return;
    const picked = await vscode.window.showQuickPick(
      [...(await startsFor(parts, request, plan.pipeline, last)), ...optionsFor(plan, plan.pipeline, chooseParent)],
      { title: `Cross-review ${asText(plan.files[0]?.path ?? "")}`, ignoreFocusOut: true },
    );
    if (picked === undefined) return;
    if ("start" in picked) return picked.start();
    const change = await picked.ask();
    // A choice that the engine refuses must not cost the user the others.
    if (change) chosen = (await planned({ ...request, ...change }).catch(showError)) ?? chosen;
  }
}

/** What has been paid for comes first. */
async function startsFor(parts: Parts, request: SpecRequest, setup: Setup, last: Report | undefined): Promise<Start[]> {
  const anew = (label: string): Start => ({
    label,
    description: `about ${usualCostLabel(setup)} if nothing is found`,
    start: () => review(parts, { ...request, fresh: true }),
  });
  if (!last?.pipeline || last.stale) return [anew("Start the review")];
  const { id, headline, pipeline } = last;
  if (!pipeline.verified) {
    const description = `${specLabel(pipeline)}; it keeps its own options`;
    return [{ label: "Resume the last review", description, start: () => resume(parts, id) }, anew("Start over")];
  }
  const isSame = setup.profile === pipeline.profile && setup.settler === pipeline.settler;
  if (!isSame || (await prepare(parts, request)).plan.storedAnswer === null) return [anew("Start the review")];
  return [
    { label: "Show the stored verdict", description: `${headline}; no cost`, start: async () => parts.panel.show(id) },
    anew("Start over"),
  ];
}

async function pick(title: string, choices: Record<string, string>): Promise<string | undefined> {
  const items = Object.entries(choices).map(([label, description]) => ({ label, description }));
  return (await vscode.window.showQuickPick(items, { title, ignoreFocusOut: true }))?.label;
}

function optionsFor({ files, peers }: Plan, setup: Setup, chooseParent: ChooseParent): Option[] {
  const { kind, profile, mode, settler, suggestion } = setup;
  const option = (
    name: string,
    value: string,
    choices: Record<string, string>,
    changeTo: (choice: string) => Change,
  ): Option => ({
    label: `${name}…`,
    description: asText(value),
    ask: () => pick(name, choices).then((choice) => (choice === undefined ? undefined : changeTo(choice))),
  });
  const profiles = {
    patch: "a small change",
    feature: "a feature of existing code",
    greenfield: "something new",
    none: "every audit is broad",
  };
  const modes = { thorough: "every audit has every angle", fast: "later audits may be narrow" };
  const settlers = {
    me: "I accept or reject each finding",
    ...Object.fromEntries(peers.map(({ id, model }) => [id, asText(model)])),
  };
  const parent = files[1]?.path;
  const options: (Option | false)[] = [
    {
      label: "Use the suggestion",
      description: `${suggestion.profile}, ${suggestion.mode}`,
      detail: `Since ${suggestion.reason}.`,
      ask: async () => ({ profile: suggestion.profile, mode: suggestion.mode }),
    },
    option("Mode", mode, modes, (mode) => ({ mode })),
    option("Profile", profile ?? "none", profiles, (profile) => ({
      profile: profile === "none" ? undefined : profile,
    })),
    option("Who settles", settler ?? "me", settlers, (settler) => ({ settler })),
    option("Kind", kind, { spec: "what to build", plan: "how to build it" }, (chosen) =>
      chosen === kind ? undefined : { kind: chosen, parent: undefined },
    ),
    {
      label: "Parent spec…",
      description: asText(parent ?? "none"),
      ask: () => chooseParent().then((parent) => (parent ? { parent, kind: "plan" } : undefined)),
    },
    parent !== undefined && { label: "Leave out the parent", ask: async () => ({ parent: null }) },
  ];
  return options.filter((item) => item !== false);
}
