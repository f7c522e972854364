# yaml-language-server: $schema=../../docs/suite.schema.json
# Grades stored answers, so it calls no model. The rows have the layout of GSM8K's
# example_model_solutions.jsonl: to grade that file, set -D tasks.math.dataset=PATH.
name: recorded-math
variants:
  - {id: 6b_finetuning, subject: {recorded: '{{index . "6b_finetuning" "solution"}}'}}
  - {id: 175b_verification, subject: {recorded: '{{index . "175b_verification" "solution"}}'}}
tasks:
  - id: math
    dataset: solutions.jsonl
    prompt: "{{.question}}"
    criteria:
      - {type: number, value: '{{extract "A: (.+)" .ground_truth}}', extract: "A: (.+)"}
