// Holds functions back, so that LLVM selects the next ones instead of waiting for rwc.
#pragma once

#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/CallGraphSCCPass.h"

namespace rwc {
using namespace llvm;

// LLVM generates code for one component of the call graph at a time. Delay swaps the component's
// functions for earlier ones, so the passes after it see them all in the same order, only later.
struct Delay : CallGraphSCCPass {
  // Each function that waits keeps its machine code, which takes 190 KB or more.
  static constexpr size_t MaxWaiting = 32;
  static inline char ID = 0;
  std::vector<CallGraphNode *> Waiting;

  Delay() : CallGraphSCCPass(ID) {}
  StringRef getPassName() const override { return "Let rwc work beside instruction selection"; }

  // Requiring the call graph would have it built again, and so start a second walk.
  void getAnalysisUsage(AnalysisUsage &Usage) const override { Usage.setPreservesAll(); }

  bool runOnSCC(CallGraphSCC &Component) override {
    bool IsLast = is_contained(Component, Component.getCallGraph().getExternalCallingNode());
    for (CallGraphNode *Node : Component)
      if (Node->getFunction() && !Node->getFunction()->isDeclaration())
        Waiting.push_back(Node);
    size_t Released = IsLast ? Waiting.size() : Waiting.size() - std::min(Waiting.size(), MaxWaiting);
    Component.initialize(ArrayRef(Waiting).take_front(Released));
    Waiting.erase(Waiting.begin(), Waiting.begin() + Released);
    return false;
  }
};

} // namespace rwc
