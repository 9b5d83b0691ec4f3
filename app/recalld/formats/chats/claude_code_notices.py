"""What Claude Code writes in the user's name. The hook needs this too, and has no time to import more."""

import re

NOTICE = re.compile(
    r"<(system-reminder|(?:local-)?command-[a-z]+|bash-[a-z]+|ide_[a-z_]+|task-notification|teammate-message)\b[^>]*>"
    r".*?(?:</\1>|\Z)|\A\[Request interrupted[^\]]*\]",
    re.DOTALL,
)
