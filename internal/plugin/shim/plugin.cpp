// The LLVM plugin: a machine pass that hands each function to rwc and applies the
// edits that come back. It decides nothing. ../protocol.go describes the messages.
#include "connection.h"
#include "delay.h"
#include "describe.h"
#include "edit.h"

#include "llvm-c/Core.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include <mutex>

using namespace llvm;

namespace {

// This comes first: nothing else of LLVM's may be touched in another release.
const bool ReleaseChecked = [] {
  unsigned Major, Minor, Patch;
  LLVMGetVersion(&Major, &Minor, &Patch);
  if (Major != LLVM_VERSION_MAJOR || Minor != LLVM_VERSION_MINOR) {
    fprintf(stderr, "rwc: error: the plugin is for LLVM %d.%d, and this is LLVM %u.%u\n", LLVM_VERSION_MAJOR,
            LLVM_VERSION_MINOR, Major, Minor);
    _exit(1);
  }
  return true;
}();

cl::list<std::string> Rules("rwc-rules", cl::desc("Apply these rules instead of the shipped ones"),
                            cl::value_desc("file or folder"));
cl::list<std::string> Flags("rwc-flag", cl::desc("Give rwc this flag"), cl::value_desc("flag"));
cl::opt<unsigned> Timeout("rwc-timeout", cl::desc("How long rwc may take over one function; 0 is for ever"),
                          cl::value_desc("seconds"), cl::init(60));

// One rwc serves the process, whose threads may each have a pipeline. It starts while the compiler reads its input.
std::mutex Lock;
rwc::Connection Server;
bool Greeted = false, Reported = false;

void greet(const TargetMachine &TM) {
  std::lock_guard Guard(Lock);
  if (std::exchange(Greeted, true))
    return;
  std::vector<std::string> Arguments{RWC_PLUGIN_ID};
  append_range(Arguments, Flags);
  Arguments.push_back("--");
  append_range(Arguments, Rules);
  Server.configure(Arguments, Timeout);
  const MCRegisterInfo &Regs = *TM.getMCRegisterInfo();
  Server.queueFields({RWC_PLUGIN_ID, utostr(TM.getMCInstrInfo()->getNumOpcodes()), utostr(Regs.getNumRegs()),
                      utostr(Regs.getNumSubRegIndices()), utostr(Regs.getNumRegClasses()), TM.getTargetTriple().str(),
                      TM.getTargetCPU().str(), TM.getTargetFeatureString().str()});
  Server.flush();
}

// Handover takes one pipeline's functions to rwc, and brings their edits back.
class Handover {
public:
  void send(MachineFunction &MF) {
    SentFunction &Sent = Pending[&MF];
    rwc::BodyWriter(MF, Sent.Numbers, Body).write();
    std::lock_guard Guard(Lock);
    Sent.Ticket = Server.ask(rwc::describeHead(MF), Body);
  }

  bool applyEdits(MachineFunction &MF) {
    if (!Pending.contains(&MF))
      return false;
    SentFunction Sent = std::move(Pending[&MF]);
    Pending.erase(&MF);
    std::lock_guard Guard(Lock);
    std::string Edits = Server.answer(Sent.Ticket);
    if (!Server.Failure.empty() && !std::exchange(Reported, true))
      MF.getFunction().getContext().emitError("rwc: " + Server.Failure);
    rwc::Editor{MF, Sent.Numbers, StringRef(Edits).bytes_begin(), StringRef(Edits).bytes_end()}.run();
    if (!Edits.empty() && (is_contained(Flags, "-validate") || is_contained(Flags, "--validate")))
      MF.verify(nullptr, "After rwc's rules", &errs());
    return !Edits.empty();
  }

private:
  struct SentFunction {
    rwc::Numbering Numbers;
    size_t Ticket;
  };
  DenseMap<const MachineFunction *, SentFunction> Pending;
  std::string Body;
};

template <typename Self> struct PassOf : MachineFunctionPass {
  static inline char ID = 0;
  PassOf() : MachineFunctionPass(ID) {}
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
};

struct Send : PassOf<Send> {
  Handover &Functions;
  Send(Handover &Functions) : Functions(Functions) {}
  StringRef getPassName() const override { return "Hand the function to rwc"; }

  bool runOnMachineFunction(MachineFunction &MF) override {
    if (!skipFunction(MF.getFunction()))
      Functions.send(MF);
    return false;
  }
};

// The rules belong before si-shrink-instructions, but a pass can only be put after
// another. The one before is the dead-mi-elimination that follows si-fold-operands.
thread_local bool FollowsFolding, FollowsShrinking;
thread_local PassManagerBase *Pipeline;

struct FoldingMarker : PassOf<FoldingMarker> {
  FoldingMarker() { FollowsFolding = true; }
  bool runOnMachineFunction(MachineFunction &) override { return false; }
};

struct ShrinkingMarker : PassOf<ShrinkingMarker> {
  ShrinkingMarker() { FollowsShrinking = true; }
  bool runOnMachineFunction(MachineFunction &) override { return false; }
};

struct Rewrite : PassOf<Rewrite> {
  const bool IsActive = std::exchange(FollowsFolding, false);
  // Flags can put this pass after shrinking, where a caller needs its callees to be finished.
  // Under -start-before and its like, LLVM may not walk the call graph, and may drop this pass.
  const bool IsDelayed = IsActive && !FollowsShrinking && !TargetPassConfig::hasLimitedCodeGenPipeline();
  Handover Functions;

  Rewrite() {
    if (!IsDelayed)
      return;
    Pipeline->add(new Send(Functions));
    Pipeline->add(new rwc::Delay);
  }

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    if (!IsActive)
      return PassOf::getAnalysisUsage(Usage);
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    if (IsDelayed) // selection has left a later function's floating-point options in the target
      MF.getTarget().resetTargetOptions(MF.getFunction());
    else if (IsActive && !skipFunction(MF.getFunction()))
      Functions.send(MF);
    return Functions.applyEdits(MF);
  }
};

RegisterPass<FoldingMarker> RegisterFoldingMarker("rwc-marker", "Find the place for rwc's rules");
RegisterPass<ShrinkingMarker> RegisterShrinkingMarker("rwc-late-marker", "Note that the place for rwc's rules is past");
RegisterPass<Rewrite> RegisterRewrite("rwc", "Apply rwc's rules");

AnalysisID passNamed(StringRef Name) { return PassRegistry::getPassRegistry()->getPassInfo(Name)->getTypeInfo(); }

RegisterTargetPassConfigCallback AddPasses([](TargetMachine &TM, PassManagerBase &PM, TargetPassConfig *Config) {
  if (!TM.getTargetTriple().isAMDGCN())
    return;
  // This lets rwc load its rules while LLVM works on the IR.
  greet(TM);
  Pipeline = &PM;
  FollowsFolding = FollowsShrinking = false;
  Config->insertPass(passNamed("si-fold-operands"), &FoldingMarker::ID);
  Config->insertPass(passNamed("si-shrink-instructions"), &ShrinkingMarker::ID);
  Config->insertPass(&DeadMachineInstructionElimID, &Rewrite::ID);
});

} // namespace

// With this, lld's --load-pass-plugin loads the file too, for code that is generated at link time.
extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "rwc", RWC_PLUGIN_ID, [](PassBuilder &) {}};
}
