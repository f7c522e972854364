"use strict";

// Everything from the run reaches the page as a text node, never as markup.
function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const pageSize = 50;
const excerptLength = 300;
const trials = document.getElementById("data").textContent.split("\n").filter(Boolean).map((line) => JSON.parse(line));
trials.sort((a, b) => a.index - b.index);

const formatName = (trial) => `${trial.task}/${trial.case}`;
const formatVariant = (trial) => (trial.repeat > 1 ? `${trial.variant} #${trial.repeat}` : trial.variant);
const formatScore = (score) => score?.toFixed(2) ?? "";
const formatToolCall = (call) => `${call.name}(${call.arguments ?? ""})${call.result ? " → " + call.result : ""}`;

// Runs of the first release have no failure reasons.
const getReason = (trial) => trial.failure_reason ?? { failed: "criteria", errored: "unrecorded" }[trial.outcome];

function describeFailure(trial) {
  if (trial.outcome === "passed") return "";
  if (trial.error) return `${getReason(trial)}: ${trial.error}`;
  return trial.criteria.filter((result) => result.outcome !== "passed").map((result) => `${result.name}: ${result.error ?? result.reason ?? ""}`).join("; ");
}

function getSearchText(trial) {
  trial.searchText ??= [
    formatName(trial),
    trial.error,
    ...trial.transcript.flatMap((message) => [message.content, ...(message.tool_calls ?? []).map(formatToolCall)]),
    ...trial.criteria.flatMap((result) => [result.reason, result.error]),
  ].join("\n").toLowerCase();
  return trial.searchText;
}

function renderTable(title, header, rows) {
  if (rows.length === 0) return [];
  const renderRow = (tag, cells) => createElement("tr", "", ...cells.map((cell) => createElement(tag, "", cell ?? "")));
  const table = createElement("table", "", renderRow("th", header), ...rows.map((cells) => renderRow("td", cells)));
  return [createElement("h3", "", title), createElement("div", "scroll", table)];
}

function renderMessage(message) {
  const parts = [createElement("div", "muted", message.role)];
  if (message.reasoning) {
    parts.push(createElement("details", "muted", createElement("summary", "", "reasoning, not graded"), createElement("div", "text", message.reasoning)));
  }
  parts.push(createElement("div", "text", message.content));
  parts.push(...(message.tool_calls ?? []).map((call) => createElement("div", "text tool", formatToolCall(call))));
  return createElement("div", `message ${message.role}`, ...parts);
}

function renderConversation(trial) {
  const renderOutcome = (outcome) => createElement("span", outcome, outcome);
  const verdicts = trial.criteria.flatMap((result) => {
    const judge = result.panel ? "panel" : trial.calls.findLast((call) => call.criterion === result.name)?.model;
    const votes = (result.panel?.votes ?? []).map((vote) => ["", renderOutcome(vote.outcome), formatScore(vote.score), vote.model, vote.reason]);
    return [[result.name, renderOutcome(result.outcome), formatScore(result.score), judge, result.error ?? result.reason], ...votes];
  });
  const stopReason = trial.stop_reason ? `, ended by ${trial.stop_reason}` : "";
  return [
    createElement("h3", "", `${formatVariant(trial)}: `, renderOutcome(trial.outcome), ` (${trial.subject_ms ?? trial.duration_ms} ms${stopReason})`),
    createElement("p", `text ${trial.outcome}`, trial.error ? describeFailure(trial) : ""),
    ...trial.transcript.map(renderMessage),
    ...renderTable("Verdicts", ["criterion", "outcome", "score", "judge", "reason"], verdicts),
  ];
}

function renderColumns(trial) {
  const rows = Object.entries(trial.vars ?? {}).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
  return renderTable("Case", ["column", "value"], rows);
}

function renderCalls(trial) {
  const rows = trial.calls.map((call) => [
    call.role + (call.reused ? " (reused)" : ""), call.route, call.model, call.served_model, call.chosen_by, call.prompt_hash, call.retries ?? 0,
    call.usage ? `${call.usage.input_tokens} in, ${call.usage.output_tokens} out` : "unknown",
    call.cost_usd === null ? "unknown" : `$${call.cost_usd.toFixed(6)}`,
  ]);
  return renderTable("Calls", ["role", "route", "model", "served by", "chosen by", "prompt hash", "retries", "tokens", "cost"], rows);
}

// A row's details are rendered when it is first opened.
function renderRow(className, cells, renderDetails) {
  const row = createElement("details", "row", createElement("summary", className, ...cells));
  row.addEventListener("toggle", () => row.append(createElement("div", "detail", ...renderDetails())), { once: true });
  return row;
}

function renderAnswer(trial, prefix = "") {
  return createElement("div", "",
    createElement("div", "", createElement("span", "muted", prefix), trial.output.slice(0, excerptLength) || createElement("i", "muted", "no answer")),
    createElement("div", trial.outcome, describeFailure(trial).slice(0, excerptLength)));
}

function renderTrialRow(trial) {
  const cells = [
    createElement("div", trial.outcome, trial.outcome),
    createElement("div", "", formatName(trial)),
    createElement("div", "", formatVariant(trial)),
    createElement("div", "", formatScore(trial.score)),
    renderAnswer(trial),
  ];
  return renderRow("trial", cells, () => [...renderConversation(trial), ...renderCalls(trial), ...renderColumns(trial)]);
}

function summarizeSide(sideTrials) {
  const scored = sideTrials.filter((trial) => trial.outcome !== "errored");
  const passCount = scored.filter((trial) => trial.outcome === "passed").length;
  return { trials: sideTrials, passCount, scoredCount: scored.length, rate: passCount / scored.length };
}

// pairCases returns the cases that are scored on both sides, the worst change first.
function pairCases({ baseline, candidate }) {
  const cases = [];
  for (const caseTrials of Map.groupBy(trials, (trial) => `${trial.row} ${trial.task}`).values()) {
    const sides = [baseline, candidate].map((variant) => summarizeSide(caseTrials.filter((trial) => trial.variant === variant)));
    const change = sides[1].rate - sides[0].rate;
    if (!Number.isNaN(change)) cases.push({ sides, change, trials: sides.flatMap((side) => side.trials) });
  }
  return cases.sort((a, b) => a.change - b.change);
}

const describeChange = (change) => (change < 0 ? "worse" : change > 0 ? "better" : "unchanged");

function renderCaseRow({ sides, change }) {
  // Of a side's repeats, the row shows one that illustrates the change.
  const outcomes = change < 0 ? ["passed", "failed"] : ["failed", "passed"];
  const examples = sides.map((side, index) => side.trials.find((trial) => trial.outcome === outcomes[index]) ?? side.trials[0]);
  const cells = [
    createElement("div", describeChange(change), describeChange(change)),
    createElement("div", "", formatName(examples[1])),
    ...sides.map((side, index) => renderAnswer(examples[index], `${side.passCount} of ${side.scoredCount} · `)),
  ];
  const renderSide = (side) => createElement("div", "", ...side.trials.flatMap(renderConversation));
  return renderRow("case", cells, () => [createElement("div", "sides", ...sides.map(renderSide)), ...renderColumns(examples[1])]);
}

// Each filter's values for a trial, by the name of its select element.
const facets = {
  outcome: (trial) => [trial.outcome],
  reason: (trial) => (getReason(trial) ? [getReason(trial)] : []),
  variant: (trial) => [trial.variant],
  task: (trial) => [trial.task],
  tag: (trial) => trial.tags ?? [],
  judge: (trial) => trial.calls.filter((call) => call.role === "judge").map((call) => call.model),
  stop: (trial) => (trial.stop_reason ? [trial.stop_reason] : []),
};

// setUpList fills a section's filters and pages. An item matches if one of its trials does.
function setUpList(section, listItems, getTrials, renderItem) {
  const find = (selector) => section.querySelector(selector);
  const selects = [...section.querySelectorAll("select")].filter((select) => select.name in facets);
  for (const select of selects) {
    const values = [...new Set(trials.flatMap(facets[select.name]))].sort();
    select.add(new Option("all", ""));
    values.forEach((value) => select.add(new Option(value, value)));
    select.parentElement.hidden = values.length === 0;
  }
  let matching = [];
  let offset = 0;
  function showPage(newOffset) {
    offset = newOffset;
    const items = matching.slice(offset, offset + pageSize);
    find(".list").replaceChildren(...items.map(renderItem));
    find("output").textContent = items.length ? `${offset + 1} to ${offset + items.length} of ${matching.length}` : "Nothing matches.";
    find("[name=previous]").disabled = offset === 0;
    find("[name=next]").disabled = offset + pageSize >= matching.length;
  }
  function applyFilters() {
    const active = selects.filter((select) => select.value).map((select) => [facets[select.name], select.value]);
    const text = find("input").value.toLowerCase();
    const isMatch = (trial) => active.every(([listValues, value]) => listValues(trial).includes(value)) && (!text || getSearchText(trial).includes(text));
    matching = listItems().filter((item) => getTrials(item).some(isMatch));
    showPage(0);
  }
  find(".filters").addEventListener("input", applyFilters);
  find("[name=previous]").addEventListener("click", () => showPage(offset - pageSize));
  find("[name=next]").addEventListener("click", () => showPage(offset + pageSize));
  applyFilters();
}

const caseSection = document.getElementById("cases");
if (caseSection) {
  const casesByOption = new Map();
  const header = createElement("div", "case muted");
  caseSection.querySelector(".list").before(header);
  function listCases() {
    const option = caseSection.querySelector("[name=pair]").selectedOptions[0];
    const selectedChange = caseSection.querySelector("[name=change]").value;
    if (!casesByOption.has(option)) casesByOption.set(option, pairCases(option.dataset));
    header.replaceChildren(...["change", "case", option.dataset.baseline, option.dataset.candidate].map((text) => createElement("div", "", text)));
    return casesByOption.get(option).filter(({ change }) => (selectedChange === "flipped" ? change !== 0 : describeChange(change) === selectedChange));
  }
  setUpList(caseSection, listCases, (pairedCase) => pairedCase.trials, renderCaseRow);
}
const trialSection = document.getElementById("trials");
if (trialSection) setUpList(trialSection, () => trials, (trial) => [trial], renderTrialRow);
