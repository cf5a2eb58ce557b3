from pydantic import BaseModel


class FindingOut(BaseModel):
    rule: str
    severity: str
    address: str
    message: str
    fix: str
