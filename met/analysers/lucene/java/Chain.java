import module java.base;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;

/** An analyser, and the user's files that were read to build it. */
record Chain(Analyzer analyzer, Set<Path> files) {
  /** From the base folder, and then for each step: its kind, its name, its number of settings, and those. */
  static Chain of(List<String> described) throws IOException, ReflectiveOperationException {
    Iterator<String> next = described.iterator();
    WordLists lists = new WordLists(Path.of(next.next()));
    CustomAnalyzer.Builder builder = CustomAnalyzer.builder(lists);
    while (next.hasNext()) {
      String kind = next.next();
      String name = next.next();
      if (kind.equals("analyser")) {
        return new Chain(Catalogue.analyser(name), Set.of());
      }
      Settings settings = new Settings();
      for (int left = Integer.parseInt(next.next()); left > 0; left--) {
        settings.put(next.next(), next.next());
      }
      try {
        lists.serve(name, settings);
        add(builder, kind, name, settings);
      } catch (IOException | RuntimeException | LinkageError error) {
        throw new Refusal("Lucene's " + name + ": " + Refusal.reason(error));
      }
    }
    return new Chain(builder.build(), lists.opened);
  }

  private static void add(CustomAnalyzer.Builder builder, String kind, String name, Settings settings)
      throws IOException {
    try {
      switch (kind) {
        case "char filter" -> builder.addCharFilter(name, settings);
        case "tokeniser" -> builder.withTokenizer(name, settings);
        default -> builder.addTokenFilter(name, settings);
      }
    } catch (IllegalArgumentException error) {
      if (String.valueOf(error.getMessage()).startsWith("Unknown parameters")) {
        settings.refuseUnread();
      }
      throw error;
    }
    settings.refuseUnread();
  }

  /** Notes which settings a factory asks for, and lets none be ignored or misread. */
  private static final class Settings extends HashMap<String, String> {
    private final Set<String> asked = new TreeSet<>();

    @Override
    public String get(Object key) {
      asked.add((String) key);
      return super.get(key);
    }

    @Override
    public String remove(Object key) {
      if (key.equals("name") || key.equals("class")) {
        return null; // every factory would drop these unread
      }
      String value = get(key);
      if (value != null && isReadAsBoolean() && !value.matches("(?i)true|false")) {
        throw new Refusal(key + " is true or false, not '" + value + "'"); // Lucene would take it for false
      }
      return super.remove(key);
    }

    void refuseUnread() {
      asked.remove("luceneMatchVersion");
      for (String key : keySet()) {
        if (!asked.contains(key)) {
          String known = asked.isEmpty() ? "none" : String.join(", ", asked);
          throw new Refusal("there is no setting '" + key + "'. It has " + known);
        }
      }
    }

    private static boolean isReadAsBoolean() {
      return StackWalker.getInstance().walk(calls -> calls.anyMatch(call -> call.getMethodName().equals("getBoolean")));
    }
  }
}
