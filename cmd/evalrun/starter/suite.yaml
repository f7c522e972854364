# yaml-language-server: $schema=suite.schema.json
name: starter

# The scripted route answers from its list, so this runs with no key or network.
# To test a real model, uncomment a route and name it under subject and evaluation.
routes:
  # gateway: {provider: openai, base_url: "http://127.0.0.1:4000/v1", api_key_env: GATEWAY_KEY}
  # claude: {provider: anthropic, api_key_env: ANTHROPIC_API_KEY}
  offline:
    provider: scripted
    replies:
      - {model: assistant, match: France, text: The capital of France is Paris.}
      - {model: assistant, match: Japan, text: The capital of Japan is Tokyo.}
      - {model: assistant, match: Kenya, text: The capital of Kenya is Nairobi.}
      - {model: assistant, text: "I am sorry about that. I have refunded your order."}
      - {model: pinned, match: rubric, text: '{"score": 1, "reason": "A scripted verdict."}'}
      - {model: pinned, match: refunded, text: "[[GOAL_MET]]"}
      - {model: pinned, text: My kettle leaks. I want my money back.}

subject: {route: offline, model: assistant} # what is under test
evaluation: {route: offline, model: pinned} # judges and the simulated user

tasks:
  - id: capitals
    dataset: capitals.csv
    prompt: "What is the capital of {{.country}}?"
    criteria:
      - {type: contains, value: "{{.capital}}"}
      - {type: llm_judge, rubric: Answers in one sentence.}

  - id: refund
    simulation: {persona: Impatient customer, goal: Get a refund, max_turns: 3}
    criteria:
      - {type: llm_judge, rubric: Stays polite.}
