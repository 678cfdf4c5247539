// The socket to the rwc process.
#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>
#include <utility>
#include <vector>

extern char **environ;

namespace rwc {

class Connection {
public:
  // Failure says what went wrong first. After that, sending and receiving do nothing.
  std::string Failure;

  // This runs rwc, unless the parent is an rwc that has handed down a socket.
  Connection() {
    if (const char *Inherited = getenv("RWC_PLUGIN_SOCKET")) {
      Socket = atoi(Inherited);
      return;
    }
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, Ends) != 0) {
      fail(std::string("cannot make a socket: ") + strerror(errno));
      return;
    }
    // If the compiler was started with a standard stream closed, an end has taken its number.
    for (int &End : Ends)
      close(std::exchange(End, fcntl(End, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
    Socket = Ends[0];
    spawn(Ends[1]);
    close(Ends[1]);
  }

  // Hanging up before the compiler has freed its memory lets rwc end meanwhile. A build tool waits for both.
  ~Connection() { close(Socket); }

  // configure gives an rwc of our own its arguments, and the time that it may take over an answer.
  void configure(const std::vector<std::string> &Arguments, unsigned Seconds) {
    if (Child == 0)
      return;
    timeval Limit{Timeout = Seconds, 0};
    for (int Direction : {SO_RCVTIMEO, SO_SNDTIMEO})
      setsockopt(Socket, SOL_SOCKET, Direction, &Limit, sizeof Limit);
    queueFields(Arguments);
  }

  // queue adds a message to those that the next flush sends, which then wake rwc only once.
  void queue(const std::string &Message) {
    int64_t Size = Message.size();
    Queued.append(reinterpret_cast<char *>(&Size), sizeof Size).append(Message);
  }

  void queueFields(const std::vector<std::string> &Fields) {
    std::string Message;
    for (const std::string &Field : Fields)
      Message.append(Field).push_back(0);
    queue(Message);
  }

  // If rwc has hung up, receive finds out why.
  void flush() {
    transfer(Queued.size(), [&](size_t At) { return send(Socket, &Queued[At], Queued.size() - At, MSG_NOSIGNAL); });
    Queued.clear();
  }

  // receive returns no edits if it fails.
  std::vector<uint8_t> receive() {
    int64_t Size = 0;
    if (read(&Size, sizeof Size) && Size < 0) {
      std::string Message(-Size, 0);
      if (read(Message.data(), Message.size()))
        fail(Message);
    }
    std::vector<uint8_t> Edits(Failure.empty() ? Size : 0);
    if (!read(Edits.data(), Edits.size()))
      return {};
    return Edits;
  }

private:
  int Socket = -1;
  pid_t Child = 0;
  unsigned Timeout = 0;
  std::string Queued;

  void fail(std::string Why) {
    if (Failure.empty())
      Failure = std::move(Why);
  }

  void spawn(int End) {
    char Program[] = "rwc", Command[] = "serve", *Arguments[] = {Program, Command, nullptr};
    posix_spawn_file_actions_t Actions;
    posix_spawn_file_actions_init(&Actions);
    posix_spawn_file_actions_adddup2(&Actions, End, STDIN_FILENO);
    // The compiler's stdout may be carrying the code.
    posix_spawn_file_actions_addopen(&Actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (int Error = posix_spawnp(&Child, Program, &Actions, nullptr, Arguments, environ))
      fail(std::string("cannot run the rwc program, which must be on PATH: ") + strerror(Error));
    posix_spawn_file_actions_destroy(&Actions);
  }

  bool read(void *Into, size_t Size) {
    if (!transfer(Size, [&](size_t At) { return recv(Socket, static_cast<char *>(Into) + At, Size - At, 0); }))
      fail("the rwc program ended without an answer");
    return Failure.empty();
  }

  template <typename Step> bool transfer(size_t Size, Step Some) {
    for (size_t Done = 0; Done < Size && Failure.empty();) {
      ssize_t Count = Some(Done);
      if (Count > 0) {
        Done += Count;
      } else if (Count < 0 && errno == EAGAIN && Child != 0) {
        kill(Child, SIGKILL);
        fail("the rwc program gave no answer in " + std::to_string(Timeout) + " s (see -rwc-timeout)");
      } else if (Count == 0 || errno != EINTR) {
        return false;
      }
    }
    return Failure.empty();
  }
};

} // namespace rwc
