"""A LangGraph agent with a scripted model, traced by LangSmith. Usage: langgraph-agent.py http|grpc"""

import importlib
import json
import os
import sys
from typing import Literal

os.environ.update(LANGSMITH_TRACING="true", LANGSMITH_OTEL_ENABLED="true", LANGSMITH_OTEL_ONLY="true")

from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langchain_core.tracers.langchain import LangChainTracer, wait_for_all_tracers
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt import create_react_agent
from langsmith import Client
from opentelemetry import trace
from opentelemetry.sdk.trace import SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

exporters = importlib.import_module(f"opentelemetry.exporter.otlp.proto.{sys.argv[1]}.trace_exporter")
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(exporters.OTLPSpanExporter()))
trace.set_tracer_provider(provider)
# With `info` given, the client does not ask LangSmith's server about itself.
client = Client(api_url=os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"], api_key="none", info={})


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self.bind(tools=[convert_to_openai_tool(each) for each in tools])


@tool
def refund(order: str, cents: int, reason: Literal["damaged", "late"]) -> dict:
    """Refunds an order."""
    return {"refunded": cents}


class ToolDefinitions(SpanProcessor):
    """LangSmith leaves the model's tools out of its OpenTelemetry spans."""

    def on_start(self, span, parent_context=None):
        if span.name == "ScriptedModel":
            span.set_attribute("gen_ai.tool.definitions", json.dumps([convert_to_openai_tool(refund)]))


provider.add_span_processor(ToolDefinitions())

calls = [
    {"order": "A1", "cents": 500, "reason": "late"},
    {"order": "A2", "cents": "five", "reason": "late"},
    {"order": "A3", "cents": 500, "reason": "bored"},
    {"cents": 500, "reason": "late"},
]
turns = [
    AIMessage("", tool_calls=[{"name": "refund", "args": args, "id": f"call-{index}"}])
    for index, args in enumerate(calls)
]
agent = create_react_agent(ScriptedModel(messages=iter([*turns, "Done."])), [refund], name="support")
agent.invoke(
    {"messages": [("user", "Refund my orders.")]},
    {"configurable": {"thread_id": "thread-7"}, "callbacks": [LangChainTracer(client=client)]},
)
wait_for_all_tracers()
client.flush()
provider.shutdown()
