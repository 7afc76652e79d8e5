"""Describes a program's attention calls for `attest record`. It keeps no tensor's values."""
