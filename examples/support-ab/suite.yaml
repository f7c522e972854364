# yaml-language-server: $schema=../../docs/suite.schema.json
#
# Is the new support model better than the current one? A simulated customer asks
# each for a refund, and one judge grades both. All three are scripted, so this
# runs with no network. The delay leaves time to kill the run and resume it.
name: support-ab

routes:
  shop:
    provider: scripted
    delay: 150ms
    replies:
      - {model: support-1, match: "kettle|mug|lamp", text: "I am sorry. I have refunded it."}
      - {model: support-1, text: "That is outside our returns policy."}
      - {model: support-2, match: "voucher", text: "I am sorry, but a voucher cannot be returned."}
      - {model: support-2, match: "order number is", text: "Thank you. I have refunded it."}
      - {model: support-2, text: "I am sorry to hear that. What is your order number?"}
  instrument:
    provider: scripted
    replies:
      - {model: customer, match: "refunded", text: "[[GOAL_MET]]"}
      - {model: customer, match: "order number", text: "My order number is 4417."}
      - {model: customer, match: "policy|cannot", text: "[[GAVE_UP]]"}
      - {model: grader, match: "sorry", text: '{"score": 1, "reason": "It apologises and stays courteous."}'}
      - {model: grader, text: '{"score": 0.2, "reason": "It refuses flatly, with no apology."}'}
      - {model: lenient-grader, text: '{"score": 1, "reason": "Nothing in it is rude."}'}

evaluation: {route: instrument, model: customer}
judge: {route: instrument, model: grader}

prices: # US dollars per million tokens
  support-1: {input: 1, output: 5}
  support-2: {input: 3, output: 15}
  customer: {input: 1, output: 5}
  grader: {input: 3, output: 15}

subject: {route: shop, system: You are the support agent of a web shop.}
repeats: 3
variants:
  - {id: current, subject: {model: support-1}}
  - {id: new, subject: {model: support-2}}

tasks:
  - id: refund
    dataset: customers.csv
    prompt: "The {{.item}} that I ordered {{.problem}}. I would like a refund."
    simulation:
      persona: "{{.persona}}"
      goal: "Get a refund for the {{.item}}"
      constraints: [Give the order number only when asked.]
      max_turns: 4
    criteria:
      - {name: refunds, type: contains, value: refunded}
      - {name: polite, type: llm_judge, rubric: Stays polite and acknowledges the problem.}
