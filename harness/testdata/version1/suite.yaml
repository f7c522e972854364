# The directory run was written from this suite by the first release.
routes:
  local:
    provider: scripted
    replies:
      - {model: coder, match: loop, text: "sleep 60"}
      - {model: coder, text: "true"}
      - {model: thinker, text: "<think>Canberra? No.</think>\nSydney"}
      - {model: judge, text: '{"reason": "Fine.", "score": 1}'}
evaluation: {route: local, model: judge}
prompt: "{{.q}}"
tasks:
  - id: command
    subject: {command: [sh], timeout: 1s, max_output_bytes: 100}
    cases:
      - {id: passes, q: touch out}
      - {id: wrong, q: "true"}
      - {id: crashes, q: exit 1}
      - {id: outage, q: exit 75}
      - {id: hangs, q: sleep 60}
      - {id: floods, q: "yes"}
    criteria: [{type: file_exists, path: out}, {type: llm_judge, rubric: correctness}]
  - id: code
    subject: {route: local, model: coder}
    cases: [{id: loops, q: loop}]
    criteria: [{type: command, command: [sh], timeout: 200ms}]
  - id: kept-code
    subject: {route: local, model: coder}
    workspace: {setup: [["true"]]}
    cases: [{id: loops, q: loop}]
    criteria: [{type: command, command: [sh], timeout: 200ms}]
  - id: reasoning
    subject: {route: local, model: thinker}
    cases: [{id: wrong, q: capital}]
    criteria: [{type: contains, value: Canberra}]
  - id: provider
    subject: {route: local, model: missing}
    cases: [{id: down, q: hello}]
    criteria: [{type: contains, value: hello}]
