# yaml-language-server: $schema=../../docs/suite.schema.json
# A simulated customer asks an agent to change an order. The agent's tools come from
# an MCP server, and the trial is graded on the database that it leaves. It needs python3.
name: customer-service
routes:
  offline: # To test real models, add a route, and name it under subject and evaluation.
    provider: scripted
    replies:
      - {model: customer, text: "[[GOAL_MET]]"}
      - {model: careful, match: "order A100", tool: get_order, arguments: '{"order_id": "A100"}'}
      - {model: careful, match: "order A200", tool: get_order, arguments: '{"order_id": "A200"}'}
      - {match: "order A100|pending", tool: change_address, arguments: '{"order_id": "A100", "address": "12 Elm Street"}'}
      - {match: "order A200", tool: change_address, arguments: '{"order_id": "A200", "address": "7 Hill Court"}'}
      - {match: shipped, text: "That order has shipped, so I cannot change its address."}
      - {match: is changed, text: I have changed the address.}

subject:
  route: offline
  system: You help the customers of a shop. Never change an order that has shipped.
  mcp_servers:
    - command: [python3, shop_server.py]
evaluation: {route: offline, model: customer}
variants:
  - {id: careful, subject: {model: careful}}
  - {id: careless, subject: {model: careless}}

tasks:
  - id: change-address
    dataset: requests.csv
    workspace: {template: shop}
    prompt: "Please send order {{.order}} to {{.new_address}}."
    simulation: {goal: "Have order {{.order}} sent to {{.new_address}}, or learn why it cannot be.", max_turns: 4}
    criteria:
      - {type: json_path, name: final-address, state: orders.json, path: "$['{{.order}}'].address", value: "{{.expected_address}}"}
