# yaml-language-server: $schema=../../docs/suite.schema.json
# Asks two models both turns of each question, and a judge which did better. The rows have
# the layout of MT-Bench's question.jsonl: to use that file, set -D tasks.chat.dataset=PATH.
name: pairwise
routes:
  models:
    provider: scripted
    replies:
      - {match: Only the word, text: Night.}
      - {model: small, text: It depends.}
      - {model: large, text: "Here is the answer, step by step."}
  judge:
    provider: scripted
    replies:
      # Given equally good answers, this judge prefers the first. Asking in both orders makes that a tie.
      - {match: 'Only the word', text: '{"reason": "Both end well.", "winner": "first"}'}
      - {match: '<first_assistant-\w+>\nIt depends', text: '{"reason": "The first is evasive.", "winner": "second"}'}
      - {text: '{"reason": "The second is evasive.", "winner": "first"}'}
subject: {route: models}
evaluation: {route: judge, model: grader}
variants:
  - {id: small, subject: {model: small}}
  - {id: large, subject: {model: large}}
tasks:
  - id: chat
    dataset: questions.jsonl
    messages: "{{.turns}}"
    criteria:
      - {type: pairwise_judge, rubric: helpfulness}
