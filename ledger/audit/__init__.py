"""Checking other people's claims."""

from ledger.audit.adverts import audit_advert, noise
from ledger.audit.auditing import Audit, audit
from ledger.audit.report import AuditReport, Noise, SearchReport
from ledger.audit.searching import search

__all__ = [
    "Audit",
    "AuditReport",
    "Noise",
    "SearchReport",
    "audit",
    "audit_advert",
    "noise",
    "search",
]
