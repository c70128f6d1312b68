import module java.base;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharFilterFactory;
import org.apache.lucene.analysis.TokenFilterFactory;
import org.apache.lucene.analysis.TokenizerFactory;

/** What the jars offer, by name. */
final class Catalogue {
  private static final Map<String, Class<?>> ANALYSERS = new HashMap<>();

  static Set<String> names(String kind) throws IOException, ClassNotFoundException {
    return switch (kind) {
      case "char filter" -> CharFilterFactory.availableCharFilters();
      case "tokeniser" -> TokenizerFactory.availableTokenizers();
      case "token filter" -> TokenFilterFactory.availableTokenFilters();
      default -> analysers().keySet();
    };
  }

  static Analyzer analyser(String name) throws IOException, ReflectiveOperationException {
    return (Analyzer) analysers().get(name).getConstructor().newInstance();
  }

  /** Lucene keeps no list of its analysers, so they are looked for in its jars. */
  private static Map<String, Class<?>> analysers() throws IOException, ClassNotFoundException {
    if (ANALYSERS.isEmpty()) {
      for (String place : System.getProperty("java.class.path").split(File.pathSeparator)) {
        if (new File(place).getName().startsWith("lucene-")) {
          addAnalysers(place);
        }
      }
    }
    return ANALYSERS;
  }

  private static void addAnalysers(String jar) throws IOException, ClassNotFoundException {
    try (ZipFile zip = new ZipFile(jar)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entry.getName().endsWith("Analyzer.class")) {
          String name = entry.getName().replaceFirst("\\.class$", "").replace('/', '.');
          Class<?> found = Class.forName(name, false, Catalogue.class.getClassLoader());
          if (isReadyMade(found)) {
            ANALYSERS.put(found.getSimpleName(), found);
          }
        }
      }
    }
  }

  private static boolean isReadyMade(Class<?> found) {
    return Analyzer.class.isAssignableFrom(found)
        && Modifier.isPublic(found.getModifiers())
        && !Modifier.isAbstract(found.getModifiers())
        && Arrays.stream(found.getConstructors()).anyMatch(each -> each.getParameterCount() == 0);
  }
}
