# yaml-language-server: $schema=../../docs/suite.schema.json
# Measures a judge against labelled answers. The answers are invented, and model-labelled.
#   evalrun run --min-pass-rate 0 --out runs/labelled examples/judge-calibration/suite.yaml
#   evalrun calibrate --labels label runs/labelled
name: judge-calibration
routes:
  judges:
    provider: scripted
    replies:
      - {match: 'refunded|replacement', text: '{"reason": "It offers a remedy.", "score": 1}'}
      - {model: lenient, match: Sorry, text: '{"reason": "It apologizes.", "score": 0.7}'}
      - {model: careful, match: 'sent you', text: '{"reason": "It solves the problem.", "score": 0.9}'}
      - {text: '{"reason": "It resolves nothing.", "score": 0.1}'}
subject: {recorded: "{{.answer}}"}
evaluation: {route: judges, model: lenient}
tasks:
  - id: complaints
    dataset: answers.csv
    prompt: "{{.complaint}}"
    criteria:
      - {name: one-judge, type: llm_judge, rubric: The reply resolves the complaint.}
      - name: panel
        type: llm_judge
        rubric: The reply resolves the complaint.
        panel:
          - {route: judges, model: lenient}
          - {route: judges, model: literal}
          - {route: judges, model: careful}
