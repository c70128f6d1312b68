import module java.base;

/** Answers bridge.py's requests, one at a time. A reply begins with what went wrong, which is mostly nothing. */
public final class Bridge {
  private final FileChannel replies = new FileOutputStream(FileDescriptor.out).getChannel();
  private final Analysis analysis = new Analysis();
  private Indexing indexing;

  /** This thread only reads, so it sees at once that met has gone, however long a request takes. */
  static void main() throws IOException {
    System.out.print("met\n");
    System.out.flush();
    System.setOut(System.err);
    Bridge bridge = new Bridge();
    ExecutorService worker = Executors.newSingleThreadExecutor();
    try (FileChannel requests = new FileInputStream(FileDescriptor.in).getChannel()) {
      while (true) {
        Request request = Request.read(requests);
        worker.execute(() -> bridge.answer(request));
      }
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  private void answer(Request request) {
    Reply reply = new Reply().add("");
    try {
      switch (request.text()) {
        case "version" -> reply.add(Integer.toString(Runtime.version().feature()));
        case "names" -> Catalogue.names(request.text()).forEach(reply::add);
        case "check" -> analysis.check(request, reply);
        case "analyse" -> analysis.analyse(request, reply);
        case "begin index" -> indexing = new Indexing(request);
        case "add documents" -> indexing.add(request);
        case "end index" -> indexing.end();
        case "search" -> Searching.search(request, reply);
        default -> throw new IllegalArgumentException("unknown request");
      }
    } catch (Refusal refusal) {
      reply = new Reply().add(refusal.getMessage());
    } catch (Throwable error) {
      reply = new Reply().add("Lucene failed: " + Refusal.reason(error));
    }
    try {
      reply.write(replies);
    } catch (Throwable error) {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
