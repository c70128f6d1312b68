import module java.base;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;
import org.apache.lucene.util.IntsRefBuilder;

/** The buffers that go back to Python. */
final class Reply {
  /** A growing column of texts, which makes two buffers. */
  static final class Texts {
    private final BytesRefBuilder content = new BytesRefBuilder();
    private final IntsRefBuilder offsets = new IntsRefBuilder();

    void clear() {
      content.clear();
      offsets.clear();
      offsets.append(0);
    }

    void append(BytesRef text) {
      content.append(text);
      offsets.append(content.length());
    }
  }

  private final List<ByteBuffer> buffers = new ArrayList<>();

  Reply add(String text) {
    buffers.add(ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8)));
    return this;
  }

  Reply add(IntsRefBuilder ints) {
    buffers.add(bytesOf(ints));
    return this;
  }

  Reply add(Texts texts) {
    buffers.add(ByteBuffer.wrap(texts.content.bytes(), 0, texts.content.length()));
    return add(texts.offsets);
  }

  void write(WritableByteChannel channel) throws IOException {
    IntsRefBuilder head = new IntsRefBuilder();
    head.append(buffers.size());
    for (ByteBuffer buffer : buffers) {
      head.append(buffer.remaining());
    }
    buffers.addFirst(bytesOf(head));
    for (ByteBuffer buffer : buffers) {
      while (buffer.hasRemaining()) {
        channel.write(buffer);
      }
    }
  }

  private static ByteBuffer bytesOf(IntsRefBuilder ints) {
    ByteBuffer bytes = ByteBuffer.allocate(Math.multiplyExact(Integer.BYTES, ints.length()));
    bytes.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().put(ints.ints(), 0, ints.length());
    return bytes;
  }
}
