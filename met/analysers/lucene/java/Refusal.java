import module java.base;

/** Bad input, already worded for the user. */
final class Refusal extends RuntimeException {
  Refusal(String message) {
    super(message);
  }

  /** What an error and its causes say, on one line. */
  static String reason(Throwable error) {
    List<String> said = new ArrayList<>();
    for (Throwable each = error; each != null; each = each.getCause()) {
      if (each instanceof Refusal) {
        return each.getMessage();
      }
      String message = each.getMessage();
      if (each instanceof NumberFormatException) {
        said.add("a number is needed (" + message + ")");
      } else if (message == null || message.isBlank()) {
        said.add(each.getClass().getSimpleName());
      } else if (each.getCause() == null || !message.equals(each.getCause().toString())) {
        said.add(message.strip().lines().findFirst().orElseThrow());
      }
    }
    return String.join(": ", said);
  }
}
