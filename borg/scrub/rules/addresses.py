"""Public IP addresses and hardware addresses. Loopback and private addresses explain errors and identify nobody."""

from __future__ import annotations

from collections.abc import Iterator

from borg.scrub.engine import Regex, Rule, Span, before, pattern_rule

_NOT_PUBLIC = Regex(
    r"(?:0|10|127|22[4-9]|2[3-5]\d|192\.168|172\.(?:1[6-9]|2\d|3[01])|169\.254|198\.1[89])\..*"
    r"|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7])\..*"
    r"|8\.8\.8\.8|8\.8\.4\.4|1\.1\.1\.1|1\.0\.0\.1|9\.9\.9\.9"  # resolvers that fixes name
)
_VERSION_BEFORE = Regex(
    r"(?i)(?:version\w*|\bver|\bv|\brelease|\bbuild|\boid|\bsection|\bfirmware|driver|\bkernel)\W{0,4}$"
    r"|[=<>~!]= ?$|[\^~]$|(?:chrome|chromium|edge?|safari|firefox|opr|opera|brave)[/ ]$"
)
_ADDRESS_BEFORE = Regex(
    r"(?i)(?:\bip\w*|_ip|addr\w*|host\w*|inet|\bping|\bssh|server|client|peer|remote|gateway|proxy|dns|\btcp|\budp"
    r"|connect\w*(?: to| from)?|-for|(?:request|login|closed|refused|reset|reply|bytes) (?:from|by)|econn\w+"
    r"|etimedout|\bsrc|\bdst|\b(?:un)?ban(?:ned)?|\ballow|\bdeny|\btrying"
    r"|permanently added|resolve[sd] to|\breach|\blookup)\W{1,4}$|://$|'@'$"
)
_ADDRESS_AFTER = Regex(r":\d{2,5}\b| port \d|/(?:8|16|24|32)\b| - - |['\"], \d{2,5}\)")


def _is_public(data: bytes, start: int, end: int) -> bool:
    text, head, tail = data[start:end], before(data, start, 32), data[end : end + 2]
    parts = text.split(b".")
    if len(parts) != 4 or any(len(part) > 3 or int(part) > 255 or part != b"%d" % int(part) for part in parts):
        return False
    if _NOT_PUBLIC.fits(text) or head[-1:].isalpha() or tail[:1].isalpha() or _VERSION_BEFORE.search(head):
        return False
    if _ADDRESS_AFTER.at(data, end, end + 16):
        return True
    major, minor, patch, build = map(int, parts)
    looks_like_version = _looks_like_version(major, minor, patch, build)
    if _ADDRESS_BEFORE.search(head):
        return not (looks_like_version and head.lower().rstrip(b" -_/").endswith((b"server", b"client")))
    in_package_name = (head[-1:] in (b"-", b"_") and head[-2:-1].isalpha()) or tail[:1] in (b"-", b"+")
    return not looks_like_version and not (in_package_name and major < 25 and min(minor, patch) < 20)


def _looks_like_version(major: int, minor: int, patch: int, build: int) -> bool:
    """With nothing else to go by, 4.8.0.76 and 120.0.0.0 are versions and 52.14.201.7 is an address."""
    if 0 in (minor, patch) and (major < 34 or build == 0):
        return True
    largest_minor = 24 if build > 9 else 99
    return major < 25 and minor <= largest_minor and patch < 60 and min(major, minor, patch, build) < 20


def _is_in_public_range(address: bytes) -> bool:
    return not _NOT_PUBLIC.fits(address.replace(b"-", b"."))


_IPV6 = Regex(r"(?i)\b(?:[23][0-9a-f]{3}|fe80):[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){1,7}")


def _ipv6(data: bytes) -> Iterator[Span]:
    from ipaddress import IPv6Address  # seldom needed, and slow to import

    for match in _IPV6.all(data):
        if data[match.end() : match.end() + 1].isalnum() and match[0].count(b":") < 4:
            continue
        for text in (match[0], match[0].rpartition(b":")[0]):  # a port or a colon may follow
            try:
                address = IPv6Address(text.decode())
            except ValueError:
                continue
            if not address.is_link_local or int(address) & (2**64 - 1) > 0xFFFF:  # the rest names the device
                yield match.start(), match.start() + len(text), "ip"
            break


def _is_hardware(data: bytes, start: int, end: int) -> bool:
    """Exactly six groups: a longer run is a fingerprint."""
    digits = data[start:end].translate(None, b":-.").lower()
    if data[start + 4] == ord(".") and digits.isdigit():
        return False
    return len(digits) == 12 and digits not in (b"0" * 12, b"f" * 12)


RULES = [
    pattern_rule(
        "ip",
        example="dial tcp «‹ip›»:443",
        prefilter=r"\d\.\d+\.\d+\.\d",
        pattern=r"\d+(?:\.\d+){3,}",
        if_context=_is_public,
    ),
    # tcpdump and netstat put a dot before the port.
    pattern_rule(
        "ip",
        example="IP «‹ip›».443 > 10.0.0.2.51000: Flags",
        prefilter=r"\bip \d|> \d",
        pattern=r"(?:\bIP |\d > )(\d+(?:\.\d+){3})\.\d+[ :]",
        if_value=_is_in_public_range,
    ),
    pattern_rule(
        "ip",
        example="ec2-«52-14-201-7».compute.amazonaws.com",
        prefilter=r"(?:ec2|ip)-\d",
        pattern=r"\b(?:ec2|ip)-(\d{1,3}(?:-\d{1,3}){3})",
        if_value=_is_in_public_range,
    ),
    Rule(r"\b(?:[23][0-9a-f]{3}|fe80):[0-9a-f]*:", _ipv6, example="connect to [«2001:db8:‹d 4›::‹d 4›»]:443"),
    pattern_rule(
        "mac",
        example="link/ether «3c:22:fb:‹d 2›:‹d 2›:‹d 2›»",
        prefilter=r"[:-]\w\w[:-]\w\w[:-]\w\w[:-]\w\w[:-]|\.[0-9a-f]{4}\.",
        pattern=r"(?i)\b(?:[0-9a-f]{2}(?:(?::[0-9a-f]{2}){5,}|(?:-[0-9a-f]{2}){5,})|[0-9a-f]{4}(?:\.[0-9a-f]{4}){2,})\b",
        if_context=_is_hardware,
    ),
    # macOS drops leading zeros.
    pattern_rule(
        "mac",
        example="? (10.0.0.1) at «3c:2:fb:a:‹d 2›:1» on en0",
        prefilter=r"\) at \w|dev_|mac=",
        pattern=r"(?i)(?:\) at |\bmac=|/dev_)((?:[0-9a-f]{1,2}[:_]){5,}[0-9a-f]{1,2})\b",
    ),
    # udev names an interface after its address.
    pattern_rule(
        "mac",
        example="enx«3c22fb‹d 6›»: link is down",
        prefilter=r"\bmac|bssid|\b(?:en|wl)x",
        pattern=r"(?i)(?:\b(?:mac(?:.?addr(?:ess)?)?|bssid)\W{1,4}|\b(?:en|wl)x)([0-9a-f]{12})\b",
    ),
]
