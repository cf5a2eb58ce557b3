from pydantic import BaseModel, Field


class EvidenceOut(BaseModel):
    text: str
    workspace: int
    address: str
    version: int | None
    plan: int | None


class FindingOut(BaseModel):
    rule: str
    severity: str
    address: str = Field(description="Empty for a finding about the whole plan.")
    message: str
    fix: str
    code: str = Field(description="HCL to paste.")
    evidence: list[EvidenceOut]
    cause: str = Field(description="The same for findings that follow from one edit.")
