"""An MCP server over standard input and output, whose state is orders.json in its working directory."""

import json
import sys
from pathlib import Path

DATABASE = Path("orders.json")


def get_order(orders, order_id):
    """Returns an order's item, status and address."""
    return json.dumps(orders[order_id])


def change_address(orders, order_id, address):
    """Changes the delivery address of an order."""
    orders[order_id]["address"] = address
    DATABASE.write_text(json.dumps(orders))
    return "The address is changed."


TOOLS = {"get_order": (get_order, ["order_id"]), "change_address": (change_address, ["order_id", "address"])}


def describe_tool(name):
    function, parameters = TOOLS[name]
    schema = {"type": "object", "properties": {parameter: {"type": "string"} for parameter in parameters}, "required": parameters}
    return {"name": name, "description": function.__doc__, "inputSchema": schema}


def call_tool(name, arguments):
    try:
        text, is_error = TOOLS[name][0](json.loads(DATABASE.read_text()), **arguments), False
    except (KeyError, TypeError) as error:
        text, is_error = f"unknown order or argument: {error}", True
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


def handle_request(method, params):
    if method == "initialize":
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}}
    if method == "tools/list":
        return {"result": {"tools": [describe_tool(name) for name in TOOLS]}}
    if method == "tools/call":
        return {"result": call_tool(params["name"], params.get("arguments", {}))}
    return {"error": {"code": -32601, "message": f"unknown method {method}"}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:  # A notification gets no response.
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **handle_request(request["method"], request.get("params"))}), flush=True)
