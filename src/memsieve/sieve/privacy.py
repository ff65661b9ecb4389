"""The `Sieve` calls for erasure and certificates."""

from collections.abc import Sequence
from typing import Any

from memsieve.domain import erasure
from memsieve.domain.certificates import Ledger, Verification
from memsieve.sieve.base import Calls, naming_written_copies


class PrivacyCalls(Calls):
    def erase(
        self,
        name: str,
        *,
        aliases: Sequence[str] | None = None,
        identifiers: Sequence[str] | None = None,
        person: str | None = None,
        mode: str = "person",
        dry_run: bool = False,
        confirm: Sequence[str] | None = None,
        dismiss: Sequence[str] | None = None,
        llm_judge: bool = False,
        plan: str | None = None,
    ) -> erasure.Erasure:
        """Does what the preview (`dry_run`) showed, or raises PlanChangedError with a new one.

        `plan` is a preview's token; without it your last preview binds, if there was one.
        `confirm` and `dismiss` decide the ids that an earlier call listed as ambiguous.
        A repeat that finds nothing new returns the first result.
        """
        from memsieve.erasure.erase import erase

        request = erasure.EraseRequest.of(
            name=name,
            aliases=aliases,
            identifiers=identifiers,
            person=person,
            mode=mode,
            dry_run=dry_run,
            confirm=confirm,
            dismiss=dismiss,
            llm_judge=llm_judge,
            plan=plan,
        )
        return naming_written_copies(self._firewall, lambda: erase(self._firewall, request))

    def audit_person(
        self,
        name: str,
        *,
        aliases: Sequence[str] | None = None,
        identifiers: Sequence[str] | None = None,
        person: str | None = None,
        confirm: Sequence[str] | None = None,
        dismiss: Sequence[str] | None = None,
    ) -> erasure.PersonAudit:
        """Probes and scans for a person, and erases nothing. `earlier` has their receipts."""
        from memsieve.erasure.erase import audit_person

        request = erasure.PersonRequest.of(
            name=name,
            aliases=aliases,
            identifiers=identifiers,
            person=person,
            confirm=confirm,
            dismiss=dismiss,
        )
        return audit_person(self._firewall, request)

    def lift_suppression(self, name: str, *, person: str | None = None) -> erasure.Lifted:
        """Lets an erased person be remembered again."""
        from memsieve.erasure.erase import lift

        return lift(self._firewall, erasure.LiftRequest.of(name=name, person=person))

    def certificates(self) -> Ledger:
        from memsieve.erasure.certificate import certificates

        return certificates(self._firewall)

    def certificates_csv(self) -> str:
        from memsieve.erasure.certificate import certificates_csv

        return certificates_csv(self._firewall)

    def certificate(self, certificate_id: str) -> dict[str, Any]:
        from memsieve.erasure.certificate import certificate as find

        return find(self._firewall, certificate_id)

    def certificate_page(self, certificate_id: str) -> str:
        """Printable HTML."""
        from memsieve.erasure.certificate import certificate_page

        return certificate_page(self._firewall, certificate_id)

    def public_key(self) -> str:
        """PEM, the current key first."""
        from memsieve.erasure.certificate import public_key

        return public_key(self._firewall)

    def rotate_signing_key(self) -> str:
        from memsieve.erasure.certificate import rotate_signing_key

        return rotate_signing_key(self._firewall)

    def verify_certificate(self, certificate: object) -> Verification:
        """Against this store's own keys."""
        from memsieve.erasure.certificate import verify_certificate

        return verify_certificate(self._firewall, certificate)

    @staticmethod
    def verify(certificate: object, public_key: str, receipt: object = None) -> Verification:
        """Against the given PEM keys. It needs no store."""
        from memsieve.erasure.certificate import verify_offline

        return verify_offline(certificate, public_key, receipt)
