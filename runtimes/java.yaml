format: 2
id: java
display: Java
program: /usr/bin/javac
package: default-jdk-headless
on_request: true
version: ["{prefix}/bin/java", --full-version]
source: Main.java
extensions: [.java]
compiler_options: []

apis:
  sandboxfusion: {names: [java]}
  judge0: {names: [62, 91], title: Java, source: Main.java}
  judge0_extra: {names: [4], title: Java, source: Main.java}
  piston: {names: [java]}

compile:
  command: ["{prefix}/bin/java", "@/runtime/compiler-jvm", -XX:SharedArchiveFile=/runtime/javac.jsa, -cp, /runtime, Build, Main.java, "{options}"]
  archive: main.jar
  links: [.java]
  time_factor: 2
  syscalls: [program]
  mounts: ["{prefix}/{bin,conf,lib,release}", /etc/java-*-openjdk, "/usr/bin/{sh,rm}", /bin/sh, "/usr/share/java/javatuples.ja[r]"]
  # Builds the driver, and an archive of the compiler's classes, which halves the time of each compilation.
  prepare: [/bin/sh, /runtime/prepare-compiler]
  files:
    compiler-jvm: -Xshare:auto -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xss256m -Xms64m -Xmx768m -Xmn32m -Dfile.encoding=UTF-8
    prepare-compiler: |
      set -e
      {prefix}/bin/javac -J-XX:-UsePerfData -d . /runtime/Build.java
      {prefix}/bin/java @/runtime/compiler-jvm -XX:DumpLoadedClassList=/tmp/classes -cp . Build /runtime/Usual.java
      {prefix}/bin/java @/runtime/compiler-jvm -Xshare:dump -XX:SharedClassListFile=/tmp/classes -XX:SharedArchiveFile=javac.jsa
      rm main.jar
    prepare-run: |
      set -e
      {prefix}/bin/java @/runtime/compiler-jvm -cp /runtime Build /runtime/Usual.java
      {prefix}/bin/java -XX:-UsePerfData -XX:DumpLoadedClassList=/tmp/classes -jar main.jar
      {prefix}/bin/java -XX:-UsePerfData -Xmx512m -Xshare:dump -XX:SharedClassListFile=/tmp/classes -XX:SharedArchiveFile=usual.jsa
      rm main.jar
    # The classes that this uses go into both archives.
    Usual.java: |
      import java.io.*;
      import java.math.*;
      import java.util.*;
      import java.util.stream.*;

      public class Usual {
        public static void main(String[] arguments) throws IOException {
          Scanner scanner = new Scanner("1 2 3.5\n");
          long sum = scanner.nextInt() + scanner.nextLong();
          Map<String, List<Integer>> lists = new TreeMap<>(Comparator.comparing(String::length));
          lists.computeIfAbsent(new StringTokenizer("a b").nextToken(), key -> new ArrayList<>()).add(1);
          int[] numbers = Arrays.stream("2 1".split("\\s+")).mapToInt(Integer::parseInt).sorted().toArray();
          Queue<Integer> queue = new PriorityQueue<>(new ArrayDeque<>(new LinkedList<>(new HashSet<>(List.of(1)))));
          new StreamTokenizer(new BufferedReader(new InputStreamReader(System.in))).nextToken();
          PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
          out.printf("%.2f %d%n", scanner.nextDouble(), BigInteger.TEN.pow(30));
          out.println(sum + " " + numbers[0] + queue.stream().map(String::valueOf).collect(Collectors.joining()));
          out.flush();
        }
      }
    # Unlike javac, it lets a public class lie in a file of any name, and finds the class that has `main`.
    Build.java: |
      import com.sun.source.util.JavacTask;
      import java.io.*;
      import java.nio.file.*;
      import java.util.*;
      import java.util.jar.*;
      import javax.lang.model.element.*;
      import javax.lang.model.util.*;
      import javax.tools.*;

      public class Build {
        static class Source extends SimpleJavaFileObject {
          final Path path;
          Source(String name) { super(Path.of(name).toUri(), Kind.SOURCE); path = Path.of(name).normalize(); }
          public String getName() { return path.toString(); }
          public boolean isNameCompatible(String name, Kind kind) { return !name.endsWith("-info"); }
          public CharSequence getCharContent(boolean ignored) throws IOException {
            String text = new String(Files.readAllBytes(path));
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
          }
        }

        static void findMains(Element type, List<TypeElement> found) {
          for (ExecutableElement method : ElementFilter.methodsIn(type.getEnclosedElements())) {
            String parameters = method.getParameters().size() == 1 ? method.getParameters().get(0).asType().toString() : "";
            if (method.getSimpleName().contentEquals("main") && parameters.matches("java.lang.String(\\[]|\\.\\.\\.)")
                && method.getModifiers().containsAll(List.of(Modifier.PUBLIC, Modifier.STATIC)))
              found.add((TypeElement) type);
          }
          for (TypeElement inner : ElementFilter.typesIn(type.getEnclosedElements())) findMains(inner, found);
        }

        public static void main(String[] arguments) throws IOException {
          List<Source> sources = new ArrayList<>();
          List<String> options = new ArrayList<>(List.of("-proc:none", "-implicit:none", "-cp", "/tmp/none", "-Xmaxerrs", "20"));
          for (String argument : arguments) {
            if (argument.endsWith(".java")) sources.add(new Source(argument)); else options.add(argument);
          }
          JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
          Map<String, ByteArrayOutputStream> classes = new TreeMap<>();
          JavaFileManager files = new ForwardingJavaFileManager<JavaFileManager>(compiler.getStandardFileManager(null, null, null)) {
            public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject source) {
              return new SimpleJavaFileObject(Path.of("/class").toUri(), kind) {
                public OutputStream openOutputStream() {
                  classes.put(name, new ByteArrayOutputStream());
                  return classes.get(name);
                }
              };
            }
          };
          DiagnosticCollector<JavaFileObject> messages = new DiagnosticCollector<>();
          JavacTask task = (JavacTask) compiler.getTask(null, files, messages, options, null, sources);
          Iterable<? extends com.sun.source.tree.CompilationUnitTree> units = task.parse();
          task.analyze();
          // The first source that has any decides. Of its classes, one named Main or a public one comes first.
          List<TypeElement> mains = new ArrayList<>();
          for (com.sun.source.tree.CompilationUnitTree unit : units) {
            if (!mains.isEmpty()) break;
            for (com.sun.source.tree.Tree declared : unit.getTypeDecls()) {
              Element type = com.sun.source.util.Trees.instance(task).getElement(
                  new com.sun.source.util.TreePath(new com.sun.source.util.TreePath(unit), declared));
              if (type != null) findMains(type, mains);
            }
          }
          TypeElement chosen = null;
          for (TypeElement type : mains) {
            if (chosen == null || rank(type) > rank(chosen)) chosen = type;
          }
          String main = chosen == null ? null : task.getElements().getBinaryName(chosen).toString();
          task.generate();
          boolean failed = false;
          for (Diagnostic<?> message : messages.getDiagnostics()) {
            System.err.println(message);
            failed |= message.getKind() == Diagnostic.Kind.ERROR;
          }
          if (!failed && main == null) System.err.println("error: no class has `public static void main(String[])`");
          if (failed || main == null) System.exit(1);

          Manifest manifest = new Manifest();
          manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
          manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, main);
          if (options.lastIndexOf("-cp") > options.indexOf("-cp"))
            manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, options.get(options.lastIndexOf("-cp") + 1).replace(':', ' '));
          try (JarOutputStream jar = new JarOutputStream(new BufferedOutputStream(new FileOutputStream("main.jar")), manifest)) {
            for (Map.Entry<String, ByteArrayOutputStream> each : classes.entrySet()) {
              jar.putNextEntry(new JarEntry(each.getKey().replace('.', '/').concat(".class")));
              each.getValue().writeTo(jar);
            }
          }
        }

        static int rank(TypeElement type) {
          return (type.getSimpleName().contentEquals("Main") ? 2 : 0) + (type.getModifiers().contains(Modifier.PUBLIC) ? 1 : 0);
        }
      }

run:
  # The heap starts small, so that garbage leaves room for a deep stack, and nearly all of it is for what lives long.
  # The stack is as large as the JVM allows.
  command:
    - "{prefix}/bin/java"
    - -XX:MaxRAM={heap_mb}m
    - -XX:InitialRAMPercentage=25
    - -Xmx{heap_mb}m
    - -XX:NewRatio=7
    - -Xss1g
    - -XX:+UseSerialGC
    - -XX:-UsePerfData
    - -XX:SharedArchiveFile=/runtime/usual.jsa
    - -Xlog:disable
    - -Dfile.encoding=UTF-8
    - -ea
    - -jar
    - main.jar
  reserved_mb: 28
  syscalls: [program]
  prepare: [/bin/sh, /runtime/prepare-run]
  mounts: ["{prefix}/{bin/java,conf,lib,release}", /etc/java-*-openjdk, /usr/lib/locale/C.utf8, "/dev/{random,urandom}", "/usr/share/java/javatuples.ja[r]"]
  leave_out:
    - "{prefix}/lib/*.sym"
    - "{prefix}/lib/*.zip"
    - "{prefix}/lib/server/*.jsa"
    # For screens, sound and smart cards, with the many libraries that they need.
    - "{prefix}/lib/libawt_xawt*"
    - "{prefix}/lib/libjawt*"
    - "{prefix}/lib/libatk*"
    - "{prefix}/lib/libfont*"
    - "{prefix}/lib/liblcms*"
    - "{prefix}/lib/libsplash*"
    - "{prefix}/lib/libjavajpeg*"
    - "{prefix}/lib/libjsound*"
    - "{prefix}/lib/libj2pcsc*"

refused_allocation:
  exit_code: 1
  lines: ["Exception in thread * java.lang.OutOfMemoryError*", "Caused by: java.lang.OutOfMemoryError*", "Exception: java.lang.OutOfMemoryError*"]

self_test:
  input: "20 22\n"
  output: "42\n"
  source: |
    import java.util.*;
    public class SelfTest {
      public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        System.out.println(input.nextInt() + input.nextInt());
      }
    }
