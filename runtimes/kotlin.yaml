format: 2
id: kotlin
aliases: [kt]
display: Kotlin
program: /usr/bin/kotlinc
tools: {jdk: /usr/bin/javac}
package: kotlin default-jdk-headless
on_request: true
# The compiler itself takes a second to tell. Debian has the version only in the name of a file.
version:
  - /bin/sh
  - -c
  - echo Kotlin $(cat {prefix}/build.txt 2>/dev/null || readlink -f {prefix}/lib/kotlin-compiler.jar | sed 's/.*-//; s/.jar//')
source: Main.kt
extensions: [.kt]
compiler_options: []

apis:
  judge0: {names: [78, 111], title: Kotlin, source: Main.kt}
  piston: {names: [kotlin], aliases: [kt]}

compile:
  command:
    - "{jdk}/bin/java"
    - "@/runtime/compiler-jvm"
    - -XX:SharedArchiveFile=/runtime/kotlinc.jsa
    - "@/runtime/classes"
    - Build
    - Main.kt
    - "{options}"
  archive: main.jar
  links: [.kt]
  time_factor: 6
  syscalls: [program]
  mounts: ["{prefix}/{lib,build.txt}", "{jdk}/{bin,conf,lib,release}", /etc/java-*-openjdk, "/usr/bin/{sh,cat,readlink,rm,sed}", /bin/sh]
  # Builds the driver, and an archive of the compiler's classes.
  prepare: [/bin/sh, /runtime/prepare]
  files:
    compiler-jvm: >
      -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xss256m -Xms256m -Xmx768m -Xlog:disable
      -Dfile.encoding=UTF-8 -Dkotlin.home={prefix}
    prepare: |
      set -e
      # Debian's are links, beside which the compiler's own list of them finds nothing.
      compiler={prefix}/lib/kotlin-compiler.jar
      for name in kotlin-stdlib kotlin-script-runtime kotlin-reflect trove4j annotations-13.0; do
        [ ! -e {prefix}/lib/$name.jar ] || compiler=$compiler:{prefix}/lib/$name.jar
      done
      echo "-cp $compiler:/runtime" >classes
      {jdk}/bin/javac -J-XX:-UsePerfData -proc:none -cp $compiler -d . /runtime/Build.java
      {jdk}/bin/java @/runtime/compiler-jvm -XX:DumpLoadedClassList=/tmp/classes -cp $compiler:. Build /runtime/Usual.kt
      {jdk}/bin/java @/runtime/compiler-jvm -Xshare:dump -XX:SharedClassListFile=/tmp/classes -XX:SharedArchiveFile=kotlinc.jsa -cp $compiler
      rm main.jar
    Usual.kt: |
      data class Edge(val to: Int, val weight: Long)
      fun main() {
        val edges = "1 2".split(" ").map { Edge(it.toInt(), 1) }.sortedBy { it.weight }
        for (index in edges.indices) if (index > 0) println("${edges[index].to}")
      }
    Build.java: |
      import java.lang.reflect.Modifier;
      import java.net.*;
      import java.nio.file.*;
      import java.util.*;
      import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler;

      public class Build {
        public static void main(String[] arguments) throws Exception {
          List<String> all = new ArrayList<>(List.of(arguments));
          all.addAll(List.of("-d", "main.jar", "-no-reflect", "-jvm-target", "1.8"));
          if (new K2JVMCompiler().exec(System.err, all.toArray(new String[0])).getCode() != 0) System.exit(1);
          try (FileSystem jar = FileSystems.newFileSystem(Path.of("main.jar"))) {
            Path manifest = jar.getPath("META-INF/MANIFEST.MF");
            // The compiler names only a top-level function.
            if (!Files.readString(manifest).contains("Main-Class"))
              Files.writeString(manifest, "Manifest-Version: 1.0\nMain-Class: ".concat(classWithMain(jar)).concat("\n"));
          }
          System.exit(0);
        }

        static String classWithMain(FileSystem jar) throws Exception {
          ClassLoader loader = new URLClassLoader(new URL[] {Path.of("main.jar").toUri().toURL()});
          for (Object file : Files.walk(jar.getPath("/")).sorted().toArray()) {
            if (!file.toString().endsWith(".class")) continue;
            String name = file.toString().replaceAll("^/|.class$", "").replace('/', '.');
            try {
              if (Modifier.isStatic(loader.loadClass(name).getMethod("main", String[].class).getModifiers())) return name;
            } catch (NoSuchMethodException | LinkageError other) {}
          }
          System.err.println("error: there is no function `main`");
          System.exit(1);
          return "";
        }
      }

run:
  # As for Java.
  command:
    - "{jdk}/bin/java"
    - -XX:MaxRAM={heap_mb}m
    - -XX:InitialRAMPercentage=25
    - -Xmx{heap_mb}m
    - -XX:NewRatio=7
    - -Xss1g
    - -XX:+UseSerialGC
    - -XX:-UsePerfData
    - -Xlog:disable
    - -Dfile.encoding=UTF-8
    - -ea
    - -Xbootclasspath/a:{prefix}/lib/kotlin-stdlib.jar:{prefix}/lib/kotlin-stdlib-jdk7.jar:{prefix}/lib/kotlin-stdlib-jdk8.jar
    - -jar
    - main.jar
  reserved_mb: 28
  syscalls: [program]
  mounts:
    - "{prefix}/lib/kotlin-stdlib{,-jdk7,-jdk8}.jar"
    - "{jdk}/{bin/java,conf,lib,release}"
    - /etc/java-*-openjdk
    - /usr/lib/locale/C.utf8
    - /dev/{random,urandom}
  leave_out:
    - "{jdk}/lib/*.sym"
    - "{jdk}/lib/*.zip"
    - "{jdk}/lib/server/*_nocoops.jsa"
    # For screens, sound and smart cards, with the many libraries that they need.
    - "{jdk}/lib/libawt_xawt*"
    - "{jdk}/lib/libjawt*"
    - "{jdk}/lib/libatk*"
    - "{jdk}/lib/libfont*"
    - "{jdk}/lib/liblcms*"
    - "{jdk}/lib/libsplash*"
    - "{jdk}/lib/libjavajpeg*"
    - "{jdk}/lib/libjsound*"
    - "{jdk}/lib/libj2pcsc*"

refused_allocation:
  exit_code: 1
  lines: ["Exception in thread * java.lang.OutOfMemoryError*", "Caused by: java.lang.OutOfMemoryError*", "Exception: java.lang.OutOfMemoryError*"]

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    fun main() = println(readLine()!!.split(" ").map { it.toInt() }.sum())
