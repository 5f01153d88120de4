"""Which library a package belongs to. A build file names artifacts, and only custom ties those to packages."""

import re
from functools import lru_cache

# Publishers of many libraries, whose packages differ only after this.
_PUBLISHER = re.compile(
    r"(?:org\.apache\.(?:commons|logging)|org\.junit(?=\.jupiter)|org\.(?:apache|springframework|eclipse|jetbrains)"
    r"|com\.(?:google|fasterxml|squareup|sun)|(?:io|com)\.github\.\w+|\w+)(?:\.\w+)?"
)
_ONE_WORD = ("lombok", "okhttp3", "okio", "retrofit2", "kotlin", "junit")
_PACKAGES = {
    "junit:junit": ("org.junit", "junit"),
    "org.projectlombok:lombok": ("lombok",),
    "com.google.guava:guava": ("com.google.common",),
    "com.google.code.gson:gson": ("com.google.gson",),
    "com.google.code.findbugs:jsr305": ("javax.annotation",),
    "com.squareup.okhttp3:okhttp": ("okhttp3",),
    "com.squareup.okio:okio": ("okio",),
    "com.squareup.retrofit2:retrofit": ("retrofit2",),
    "joda-time:joda-time": ("org.joda",),
    "log4j:log4j": ("org.apache.log4j",),
    "commons-io:commons-io": ("org.apache.commons.io",),
    "commons-lang:commons-lang": ("org.apache.commons.lang",),
    "org.apache.commons:commons-lang3": ("org.apache.commons.lang3",),
    "org.apache.httpcomponents:httpclient": ("org.apache.http",),
}


@lru_cache(4096)
def library_of(package: str) -> str:
    """`org.slf4j` for `org.slf4j.helpers`."""
    head = package.partition(".")[0]
    found = None if head in _ONE_WORD else _PUBLISHER.match(package)
    return found[0] if found else head


def packages_of(dependency: str) -> tuple[str, ...]:
    """What `library_of` may give for the packages in `group:artifact`."""
    group, _, artifact = dependency.partition(":")
    last_word = re.sub(r"\W", "", artifact.rpartition("-")[2])
    return _PACKAGES.get(dependency) or (library_of(f"{group}.{last_word}" if last_word else group),)
