"""The bodies of requests and answers, from which the OpenAPI description is made."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from sensebeam.server import limits

OffsetUnit = Annotated[
    Literal["code-points", "utf-16"],
    Field(description="What offsets count. Python counts code points; JavaScript and Java UTF-16."),
]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class TagRequest(_Request):
    texts: list[str] = Field(
        max_length=limits.TEXTS,
        fail_fast=True,
        description="Each is a document.",
        examples=[["We fished from the bank of the river."]],
    )
    offset_unit: OffsetUnit = "code-points"


class AtRequest(_Request):
    text: str = Field(examples=["She gave it up."])
    offset: int = Field(ge=0, description="Of a character, from 0.", examples=[12])
    offset_unit: OffsetUnit = "code-points"


class Row(BaseModel):
    """A word or multiword with one of its senses. Each `--inventory` adds its columns."""

    model_config = ConfigDict(extra="allow")

    doc_id: str = Field(description="The text's position in the request, from 0.")
    sentence: int = Field(description="The sentence's position in the text, from 0.")
    start: int
    end: int = Field(description="The offset just past the word.")
    text: str
    lemma: str
    pos: str | None
    sense_key: str = Field(description="With `--model`, your own label.")
    synset: str | None
    synset_name: str | None
    confidence: float | None = Field(description="The chance that the row is right.")
    gloss: str | None
    rank: int = Field(1, description="From `/at`, or with `--top-k` or `--lazy`.")
    frame: str | None = Field(None, description="With `--frames`.")
    part_of: str | None = Field(None, description="With `--parts`: the multiword that this is in.")
    particle_start: int | None = Field(None, description="From `/at`, or with `--parts`.")
    particle_end: int | None = None


class Rows(BaseModel):
    rows: list[Row]


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong with the request.")
