import module java.base;
import org.apache.lucene.util.ResourceLoader;

/** Gives factories the user's files, without byte-order marks or CRLF, and else what Lucene's jars hold. */
final class WordLists implements ResourceLoader {
  private static final ClassLoader JARS = WordLists.class.getClassLoader();
  private static final String SNOWBALL = "org.tartarus.snowball.ext.";

  final Set<Path> opened = new LinkedHashSet<>();
  private final Path base;
  private boolean takesText;
  private String xml;

  WordLists(Path base) {
    this.base = base;
  }

  /** Says which factory asks next. A few take files that are binary, or that declare another encoding. */
  void serve(String factory, Map<String, String> settings) throws IOException {
    xml = settings.getOrDefault("hyphenator", "");
    takesText =
        switch (factory) {
          case "morfologik", "Word2VecSynonym" -> false;
          case "hunspellStem" -> settings.containsKey("affix") && declaresUtf8(settings.get("affix"));
          default -> settings.getOrDefault("userDictionaryEncoding", "UTF-8").equalsIgnoreCase("UTF-8");
        };
  }

  @Override
  public InputStream openResource(String name) throws IOException {
    byte[] content = read(name);
    boolean isUsersText = takesText && !name.equals(xml) && opened.contains(base.resolve(name));
    return new ByteArrayInputStream(isUsersText ? cleaned(content, base.resolve(name)) : content);
  }

  @Override
  public <T> Class<? extends T> findClass(String name, Class<T> expected) {
    try {
      return Class.forName(name, false, JARS).asSubclass(expected);
    } catch (ClassNotFoundException | ClassCastException | NoClassDefFoundError _) {
      if (name.startsWith(SNOWBALL)) {
        String language = name.substring(SNOWBALL.length()).replaceFirst("Stemmer$", "");
        throw new Refusal("there is no language '" + language + "'. Write its English name with a capital, as Finnish");
      }
      throw new Refusal("there is no " + expected.getSimpleName() + " '" + name + "'");
    }
  }

  private byte[] read(String name) throws IOException {
    Path file = base.resolve(name);
    if (Files.isRegularFile(file)) {
      opened.add(file);
      try {
        return Files.readAllBytes(file);
      } catch (AccessDeniedException _) {
        throw new Refusal(file + ": permission denied");
      }
    }
    if (Files.exists(file)) {
      throw new Refusal(file + " is a folder or a pipe, where a file is needed");
    }
    try (InputStream packaged = JARS.getResourceAsStream(name)) {
      if (packaged == null) {
        throw new Refusal(file + ": no such file");
      }
      return packaged.readAllBytes();
    }
  }

  private boolean declaresUtf8(String affixes) throws IOException {
    String content = new String(read(affixes), StandardCharsets.UTF_8);
    return Pattern.compile("(?m)^\uFEFF?SET\\s+UTF-8").matcher(content).find();
  }

  private static byte[] cleaned(byte[] content, Path file) {
    Refusal notText = new Refusal(file + " is not UTF-8 text. Save it as UTF-8");
    String text;
    try {
      text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(content)).toString();
    } catch (CharacterCodingException _) {
      throw notText;
    }
    if (text.indexOf(0) >= 0) { // UTF-16 without its mark
      throw notText;
    }
    return text.replaceFirst("^\uFEFF", "").replace("\r\n", "\n").getBytes(StandardCharsets.UTF_8);
  }
}
