subject: {func: shout}
tasks:
  - id: shout
    cases:
      - {id: short, text: hello, loud: HELLO}
      - {id: long, text: how are you, loud: HOW ARE YOU}
    prompt: "{{.text}}"
    criteria:
      - {type: equals, value: "{{.loud}}"}
      - {type: custom, func: brief}
