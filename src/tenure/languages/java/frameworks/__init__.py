"""What the annotations of the JVM's frameworks declare. Kotlin shares these."""
