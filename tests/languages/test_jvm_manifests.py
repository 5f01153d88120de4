import pytest

from tenure.languages.manifests import read_manifests

POM = """<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <groupId>org.shop</groupId><artifactId>shop</artifactId>
  <properties><java.version>21</java.version><log.version>2.0</log.version></properties>
  <modules><module>core</module></modules>
  <dependencyManagement><dependencies>
    <dependency><groupId>not</groupId><artifactId>used</artifactId></dependency>
  </dependencies></dependencyManagement>
  <build><plugins><plugin><artifactId>spotless-maven-plugin</artifactId></plugin></plugins></build>
</project>"""
MODULE = """<project>
  <parent><groupId>org.shop</groupId><artifactId>shop</artifactId></parent><artifactId>core</artifactId>
  <dependencies>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>${log.version}</version></dependency>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>"""
GRADLE = """
plugins { kotlin("jvm") }
group = "org.shop"
kotlin { jvmToolchain(17) }
dependencies {
    implementation("org.slf4j:slf4j-api:2.0") // see https://example.org
    // implementation("not:used:1")
    api(libs.ok.http)
    testImplementation group: 'junit', name: 'junit'
    implementation(project(":other"))
}"""
CATALOG = """
[versions]
ok = "4.1"
[libraries]
ok-http = { module = "com.squareup.okhttp3:okhttp", version.ref = "ok" }"""


def read(files):
    return read_manifests(files, lambda path: files[path].encode())


def needs(manifest):
    return [dependency[:3] for dependency in manifest.dependencies]


def test_a_maven_module_takes_its_group_and_properties_from_above():
    top, module = read({"pom.xml": POM, "core/pom.xml": MODULE, "mvnw": ""})
    assert [command.line for command in top.commands] == ["./mvnw test", "./mvnw spotless:check", "./mvnw package"]
    assert (needs(top), module.name, module.requires, module.commands) == ([], "org.shop:core", "Java 21", ())
    assert needs(module) == [("org.slf4j:slf4j-api", "2.0", False), ("junit:junit", "", True)]


def test_gradle_is_read_with_its_catalog_and_without_its_comments():
    settings = "rootProject.name = 'shop'"
    top, app = read({"settings.gradle": settings, "app/build.gradle.kts": GRADLE, "gradle/libs.versions.toml": CATALOG})
    assert (top.name, top.commands[0].line) == ("shop", "gradle test")
    assert (app.name, app.language, app.requires, app.commands) == ("org.shop:app", "kotlin", "Java 17", ())
    assert needs(app) == [
        ("org.slf4j:slf4j-api", "2.0", False),
        ("com.squareup.okhttp3:okhttp", "4.1", False),
        ("junit:junit", "", True),
    ]


@pytest.mark.parametrize("text", ["", POM[:200], '<!DOCTYPE p [<!ENTITY a "b">]><project>&a;</project>'])
def test_a_pom_that_cannot_be_read_says_so(text):
    [manifest] = read({"pom.xml": text})
    assert manifest.problems[0].startswith("pom.xml was not read: ")
