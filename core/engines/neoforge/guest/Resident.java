import java.io.*;
import java.net.*;
import java.nio.channels.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import org.gradle.tooling.*;

/**
 * Keeps a connection to Gradle's daemon, as an IDE does, so that no build waits for a JVM to start.
 * A request is one line: seconds allowed and arguments, with NUL between them, or "stop". The
 * answer is the build's output, then one byte: 0 passed, 1 failed, 2 could not run.
 */
public class Resident {
    public static void main(String[] places) throws IOException {
        var connector = GradleConnector.newConnector()
            .useInstallation(new File(places[0]))
            .useGradleUserHomeDir(new File(places[1]))
            .forProjectDirectory(new File(places[2]));
        var gradle = connector.connect();
        var timer = Executors.newSingleThreadScheduledExecutor();
        var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        server.bind(UnixDomainSocketAddress.of(places[3]));
        while (true) {
            try (var client = server.accept()) {
                var reader = new BufferedReader(Channels.newReader(client, StandardCharsets.UTF_8));
                var request = List.of(reader.readLine().split("\0"));
                var answer = new PrintStream(Channels.newOutputStream(client));
                if (request.get(0).equals("stop")) {
                    connector.disconnect();
                    System.exit(0);
                }
                var stopper = GradleConnector.newCancellationTokenSource();
                var alarm = timer.schedule(stopper::cancel, Long.parseLong(request.get(0)), TimeUnit.SECONDS);
                answer.write(build(gradle, request.subList(1, request.size()), stopper, answer));
                alarm.cancel(false);
            }
        }
    }

    static int build(ProjectConnection gradle, List<String> arguments, CancellationTokenSource stopper, PrintStream answer) {
        try {
            gradle.newBuild()
                .withArguments(arguments)
                .withCancellationToken(stopper.token())
                .setStandardOutput(answer)
                .setStandardError(answer)
                .run();
            return 0;
        } catch (BuildException failed) {
            return 1;
        } catch (GradleConnectionException problem) {
            answer.println(problem.getCause() == null ? problem : problem.getCause());
            return 2;
        }
    }
}
