# yaml-language-server: $schema=../../docs/suite.schema.json
# Runs each answer against its tests in the sandbox. It needs python3. The rows have the
# layout of HumanEval.jsonl.gz: to grade that file, set -D tasks.code.dataset=PATH.
# To test a model, give a variant a route and a model in place of recorded.
name: generated-code
variants:
  - {id: canonical, subject: {recorded: "{{.canonical_solution}}"}}
  - {id: endless-loop, subject: {recorded: "    while True: pass"}}
tasks:
  - id: code
    dataset: problems.jsonl
    prompt: "{{.prompt}}"
    criteria:
      - type: command
        name: tests
        command: [python3, "{{suite_dir}}/run_tests.py"]
        env: {PROMPT: "{{.prompt}}", TEST: "{{.test}}", ENTRY_POINT: "{{.entry_point}}"}
        timeout: 10s
