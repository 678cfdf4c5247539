// The socket to the rwc process.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string>
#include <sys/socket.h>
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
    Timeout = Seconds;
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

  // flush takes in answers meanwhile, or both sides could be stuck writing. If rwc has hung up, answer finds out why.
  void flush() {
    for (size_t Done = 0; Done < Queued.size() && wait(POLLIN | POLLOUT);) {
      ssize_t Count = send(Socket, &Queued[Done], Queued.size() - Done, MSG_NOSIGNAL | MSG_DONTWAIT);
      if (Count < 0 && errno != EAGAIN) {
        // Nothing may follow half a message.
        shutdown(Socket, SHUT_WR);
        break;
      }
      Done += std::max<ssize_t>(Count, 0);
    }
    Queued.clear();
  }

  // ask sends a function, and returns the ticket for its answer.
  size_t ask(const std::vector<std::string> &Head, const std::string &Body) {
    queueFields(Head);
    queue(Body);
    flush();
    return Asked++;
  }

  // answer waits for a function's edits, and returns none if it fails.
  std::string answer(size_t Ticket) {
    while (Answers.size() <= Ticket && Failure.empty()) {
      int64_t Size = 0;
      read(sizeof Size).copy(reinterpret_cast<char *>(&Size), sizeof Size);
      Answers.push_back(read(std::abs(Size)));
      if (Size < 0)
        fail(Answers.back());
    }
    return Failure.empty() ? std::move(Answers[Ticket]) : "";
  }

private:
  int Socket = -1;
  pid_t Child = 0;
  unsigned Timeout = 0;
  std::string Queued, Received;
  std::vector<std::string> Answers;
  size_t Asked = 0;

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

  std::string read(size_t Size) {
    while (Received.size() < Size) {
      if (!wait(POLLIN)) {
        fail("the rwc program ended without an answer");
        return "";
      }
    }
    std::string Bytes = Received.substr(0, Size);
    Received.erase(0, Size);
    return Bytes;
  }

  // wait returns at one of the events, and keeps what rwc has sent. It reports whether rwc is still there.
  bool wait(short Events) {
    if (!Failure.empty())
      return false;
    pollfd Watched{Socket, Events, 0};
    // Short waits are counted, so that the time for which a build is suspended is not.
    for (uint64_t Tenths = 1; poll(&Watched, 1, 100) == 0; Tenths++) {
      if (Tenths == Timeout * uint64_t(10)) {
        kill(Child, SIGKILL);
        fail("the rwc program gave no answer in " + std::to_string(Timeout) + " s (see -rwc-timeout)");
        return false;
      }
    }
    char Bytes[1 << 14];
    ssize_t Count = recv(Socket, Bytes, sizeof Bytes, MSG_DONTWAIT);
    Received.append(Bytes, std::max<ssize_t>(Count, 0));
    return Count > 0 || (Count < 0 && errno == EAGAIN);
  }
};

} // namespace rwc
